"""A device.toml for a platform that does not listen yet."""

import socket
from contextlib import contextmanager

import tomlkit

from panelctl.cloud.platform import LOOPBACK


@contextmanager
def reserved_port():
    """Bound but not listening: a server may still take it, but nothing gets it by chance."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((LOOPBACK, 0))
        yield holder.getsockname()[1]


def write(folder, settings):
    (folder / "device.toml").write_text(tomlkit.dumps(settings.model_dump(exclude_none=True)))
