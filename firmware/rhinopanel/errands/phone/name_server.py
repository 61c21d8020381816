"""Answers every name with the board's address, which is what makes a phone open the page."""

import socket

from micropython import const

from . import sockets

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Generator

_PORT = const(53)
_LONGEST_QUERY = const(512)
_HEADER_SIZE = const(12)
_ANSWER_OR_OPCODE = const(0xF8)  # the bits of the third byte that are 0 in a plain query
_ONE_QUESTION = b"\x00\x01"
_ANSWERED = b"\x85\x80"
_IPV4_ADDRESS = b"\x00\x01\x00\x01"  # type A, class IN
_SAME_NAME = b"\xc0\x0c"
_NOT_TO_BE_CACHED = b"\x00\x00\x00\x00"


def serve(address: str) -> Generator[None, None, None]:
    udp = sockets.bind(socket.SOCK_DGRAM, address, _PORT)
    try:
        while True:
            yield
            query, sender = sockets.receive(udp, _LONGEST_QUERY)
            answer = query and _answer(query, bytes(map(int, address.split("."))))
            if answer:
                sockets.send(udp, answer, sender)
    finally:
        udp.close()


def _answer(query: bytes, address: bytes) -> bytes | None:
    """A question of another type gets an answer with no record."""
    name_end = query.find(b"\0", _HEADER_SIZE) + 1
    kind = query[name_end : name_end + len(_IPV4_ADDRESS)]
    if not name_end or len(kind) < len(_IPV4_ADDRESS):
        return None
    if query[2] & _ANSWER_OR_OPCODE or query[4:6] != _ONE_QUESTION:
        return None
    record = b""
    if kind == _IPV4_ADDRESS:
        record = _SAME_NAME + kind + _NOT_TO_BE_CACHED + bytes([0, len(address)]) + address
    counts = _ONE_QUESTION + bytes([0, bool(record), 0, 0, 0, 0])
    return query[:2] + _ANSWERED + counts + query[_HEADER_SIZE:name_end] + kind + record
