"""The socket through which `panelctl fault` reaches a virtual board in another process."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from panelctl.errors import PanelError
from panelctl.virtual.panel import PanelFault

NAME = "control"
_TIMEOUT_SECONDS = 5


def listen(folder: Path) -> socket.socket:
    (folder / NAME).unlink(missing_ok=True)
    server = socket.socket(socket.AF_UNIX)
    with _address(folder) as address:
        server.bind(address)
    server.listen()
    return server


def serve_one(server: socket.socket, apply: Callable[[PanelFault], None]) -> None:
    connection, _ = server.accept()
    with connection, suppress(OSError, ValueError):
        connection.settimeout(_TIMEOUT_SECONDS)
        apply(PanelFault(connection.recv(64).decode()))
        connection.sendall(b"done")


def send(folder: Path, fault: PanelFault) -> None:
    """Returns once the fault is in force."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as client, _address(folder) as address:
        client.settimeout(_TIMEOUT_SECONDS)
        client.connect(address)
        client.sendall(fault.encode())
        if client.recv(64):
            return
    raise PanelError(f"No virtual board runs in {folder}. Start one with: panelctl virtual")


@contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's path may be 107 bytes at most, so it is spelled through the open folder."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{NAME}"
    finally:
        os.close(descriptor)
