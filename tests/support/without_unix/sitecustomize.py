"""With this folder on PYTHONPATH, a Python on Linux lacks what Windows lacks."""

import asyncio
import getpass  # noqa: F401
import os
import platform
import signal
import socket
import subprocess  # noqa: F401
import sys

# These choose their system's own ways as they are imported, so they must see the real one.
import filelock  # noqa: F401
import paho.mqtt.client  # noqa: F401
import serial.tools.list_ports  # noqa: F401


def _not_implemented(*_):
    raise NotImplementedError


for name in ("fcntl", "termios", "tty", "pty", "grp", "pwd", "resource", "rattler", "pypi_simple"):
    sys.modules[name] = None
for module, names in (
    (signal, ("SIGHUP", "SIGKILL", "SIGQUIT", "SIGUSR1", "SIGALRM")),
    (os, ("openpty", "ttyname", "killpg", "setsid", "fork", "uname")),
):
    for name in names:
        delattr(module, name)
del socket.SOCK_SEQPACKET
asyncio.SelectorEventLoop.add_signal_handler = _not_implemented
platform.system, platform.machine = lambda: "Windows", lambda: "AMD64"
