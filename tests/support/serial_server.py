"""Offers a virtual board's port on loopback, as a serial server in a rack does."""

import os
import select
import socket
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import serial
from serial.rfc2217 import PortManager


@contextmanager
def serial_server(port, scheme):
    """Gives its address. Like most such servers, it has one client at a time."""

    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as client, suppress(OSError):
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    _relay(client, port, scheme)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"
        listener.shutdown(socket.SHUT_RDWR)
        thread.join()


def _relay(client, port, scheme):
    unwrap = wrap = bytes
    if scheme == "rfc2217":  # a pty has no modem lines, so the settings go to a stand-in
        telnet = PortManager(
            serial.serial_for_url("loop://"), SimpleNamespace(write=client.sendall)
        )
        unwrap, wrap = _joined(telnet.filter), _joined(telnet.escape)
    with serial.Serial(port) as board:
        while True:
            ready, _, _ = select.select([client, board], [], [])
            if board in ready:
                client.sendall(wrap(os.read(board.fileno(), 4096)))
            if client in ready:
                if not (content := client.recv(4096)):
                    return
                board.write(unwrap(content))


def _joined(generator):
    return lambda content: b"".join(generator(content))
