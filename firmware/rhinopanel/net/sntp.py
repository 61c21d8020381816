"""Asks a time server once, without blocking. The frozen ntptime blocks, and believes anything."""

import os
import socket
import struct
import time

import machine
from micropython import const

from .lookup import look_up

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Generator

_USUAL_PORT = const(123)
_TIMEOUT_MS = const(2_000)
_PACKET_SIZE = const(48)
_CLIENT_VERSION_4 = const(0x23)
_SERVER_MODE = const(4)
_UNSYNCHRONISED = const(3)
_LAST_STRATUM = const(15)
_ORIGIN = const(24)
_TRANSMIT = const(40)
_SECONDS_1900_TO_1970 = 2_208_988_800
_SECONDS_1970_TO_2000 = const(946_684_800)


def ask(server: str) -> Generator[None, None, int | None]:
    """Returns Unix milliseconds and sets the board's clock, or returns None and leaves it.

    `server` is HOST or HOST:PORT.
    """
    host, _, port = server.partition(":")
    address = look_up(host)
    if not address:
        return None
    nonce = os.urandom(8)
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        udp.setblocking(False)
        request = bytes([_CLIENT_VERSION_4]) + bytes(_TRANSMIT - 1) + nonce
        udp.sendto(request, (address, int(port or _USUAL_PORT)))
        sent_at = time.ticks_ms()
        while time.ticks_diff(time.ticks_ms(), sent_at) < _TIMEOUT_MS:
            yield
            answer = udp.read(_PACKET_SIZE)
            if answer:
                return _apply(answer) if _is_valid(answer, nonce) else None
    except OSError:
        pass
    finally:
        udp.close()
    return None


def _is_valid(answer: bytes, nonce: bytes) -> bool:
    return (
        len(answer) == _PACKET_SIZE
        and answer[0] & 7 == _SERVER_MODE
        and answer[0] >> 6 != _UNSYNCHRONISED
        and 0 < answer[1] <= _LAST_STRATUM  # stratum 0 is a refusal
        and answer[_ORIGIN : _ORIGIN + len(nonce)] == nonce
        and any(answer[_TRANSMIT:])
    )


def _apply(answer: bytes) -> int:
    seconds, fraction = struct.unpack_from("!II", answer, _TRANSMIT)
    unix_seconds = (seconds - _SECONDS_1900_TO_1970) % (1 << 32)  # NTP's count wraps in 2036
    epoch = _SECONDS_1970_TO_2000 if time.gmtime(0)[0] == 2000 else 0
    year, month, day, hour, minute, second, weekday = time.gmtime(unix_seconds - epoch)[:7]
    machine.RTC().datetime((year, month, day, weekday, hour, minute, second, 0))
    return unix_seconds * 1000 + (fraction * 1000 >> 32)
