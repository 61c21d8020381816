"""Writes JSON into a buffer, and allocates only if the buffer proves too small."""

import micropython
from micropython import const

from . import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import ptr8

    from .slot import Slot

_SPACE = const(0x20)
_QUOTE = const(0x22)
_ZERO = const(0x30)
_BACKSLASH = const(0x5C)
_DELETE = const(0x7F)
_LONGEST_ESCAPE = const(6)


class Writer:
    """`buffer[:length]` is what has been written. Calls can be chained."""

    def __init__(self, capacity: int) -> None:
        self.buffer = bytearray(capacity)
        self.length = 0

    def make_room(self) -> None:
        """Called when the buffer is full."""
        self.buffer = self.buffer + bytes(len(self.buffer) // 2)

    def byte(self, value: int) -> "Writer":
        if self.length == len(self.buffer):
            self.make_room()
        self.buffer[self.length] = value
        self.length += 1
        return self

    def raw(self, content: bytes | str) -> "Writer":
        """Bytes, or an ASCII string, unchanged."""
        self._append(content, 0, len(content), False)
        return self

    def string(self, value: Slot | str) -> "Writer":
        self.byte(_QUOTE)
        if isinstance(value, str):
            self._append(value, 0, slot.size_in_bytes(value), True)
        else:
            self._append(value, slot.CONTENT, slot.end(value), True)
        return self.byte(_QUOTE)

    def number(self, value: int) -> "Writer":
        if value < 0:
            self.raw("-")
            value = -value
        power = 1
        while value // power >= 10:
            power *= 10
        while power:
            self.byte(_ZERO + value // power % 10)
            power //= 10
        return self

    @micropython.viper
    def _append(self, source: ptr8, start: int, end: int, escape: bool):
        while start < end:
            if int(self.length) + _LONGEST_ESCAPE > int(len(self.buffer)):
                self.make_room()
            target = ptr8(self.buffer)
            length = int(self.length)
            last_safe = int(len(self.buffer)) - _LONGEST_ESCAPE
            while start < end and length <= last_safe:
                byte = source[start]
                start += 1
                if escape and (byte < _SPACE or byte == _DELETE):
                    digits = ptr8(b"0123456789abcdef")
                    prefix = ptr8(b"\\u00")
                    for index in range(4):
                        target[length + index] = prefix[index]
                    target[length + 4] = digits[byte >> 4]
                    length += 5
                    byte = digits[byte & 15]
                elif escape and (byte == _QUOTE or byte == _BACKSLASH):
                    target[length] = _BACKSLASH
                    length += 1
                target[length] = byte
                length += 1
            self.length = length
