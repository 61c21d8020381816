"""The name lookup, which is the one wait that the port cannot do without blocking."""

import socket


def look_up(host: str) -> str | None:
    """Its IPv4 address. With DNS dead, this takes several seconds."""
    try:
        return socket.getaddrinfo(host, 0, socket.AF_INET)[0][-1][0]
    except (OSError, IndexError):
        return None
