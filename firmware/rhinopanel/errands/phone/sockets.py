"""Sockets on the access point's own address, out of reach of the network that is then joined."""

import socket
from select import POLLIN, poll


def bind(kind: int, address: str, port: int) -> socket.socket:
    bound = socket.socket(socket.AF_INET, kind)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bound.setblocking(False)
    bound.bind((address, port))
    return bound


def receive(udp: socket.socket, most: int) -> tuple:
    """A datagram and its sender. Both are None if none has come."""
    waiting = poll()
    waiting.register(udp, POLLIN)
    try:
        # recvfrom takes its whole buffer from the heap even when nothing has come.
        return udp.recvfrom(most) if waiting.poll(0) else (None, None)
    except (OSError, MemoryError):
        return None, None


def send(udp: socket.socket, content: bytes, receiver: tuple) -> None:
    try:
        udp.sendto(content, receiver)
    except OSError:
        pass  # the phone has left
