"""Writes JSON into a buffer, and allocates only if the buffer proves too small."""

import micropython
from micropython import const

from . import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import object, ptr8, ptr16

_CONTENT = const(4)  # of a slot; viper can only inline constants of its own module
_SPACE = const(0x20)
_QUOTE = const(0x22)
_ZERO = const(0x30)
_BACKSLASH = const(0x5C)
_DELETE = const(0x7F)
_LONGEST_ESCAPE = const(6)
_SPARE_ROOM = const(128)


class Writer:
    """`buffer[:length]` is what has been written. Calls can be chained."""

    def __init__(self, capacity: int) -> None:
        self.buffer = bytearray(capacity)
        self.length = 0

    def make_room(self, size: int) -> None:
        """Called when the buffer is full, and about `size` bytes are still to come."""
        larger = bytearray(len(self.buffer) + size + _SPARE_ROOM)
        slot.transfer(larger, 0, self.buffer, 0, self.length)
        self.buffer = larger

    def byte(self, value: int) -> "Writer":
        if self.length == len(self.buffer):
            self.make_room(1)
        self.buffer[self.length] = value
        self.length += 1
        return self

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
    def raw(self, content: object) -> object:
        """Bytes, or an ASCII string, unchanged."""
        source = ptr8(content)
        position = 0
        end = int(len(content))
        while True:
            buffer = self.buffer
            target = ptr8(buffer)
            length = int(self.length)
            stop = position + int(len(buffer)) - length
            while position < end and position < stop:
                target[length] = source[position]
                length += 1
                position += 1
            self.length = length
            if position == end:
                return self
            self.make_room(end - position)

    @micropython.viper
    def string(self, value: object) -> object:
        """A slot or a string, in quotes and escaped."""
        source = ptr8(value)
        if isinstance(value, str):
            first = 0
            end = int(slot.size_in_bytes(value))
        else:
            first = _CONTENT
            end = _CONTENT + ptr16(source)[0]
        position = first - 1  # the places before and after the content stand for the quotes
        while True:
            buffer = self.buffer
            target = ptr8(buffer)
            length = int(self.length)
            last_safe = int(len(buffer)) - _LONGEST_ESCAPE
            while position <= end and length <= last_safe:
                byte = _QUOTE
                if position >= first and position < end:
                    byte = source[position]
                    if byte == _QUOTE or byte == _BACKSLASH:
                        target[length] = _BACKSLASH
                        length += 1
                    elif byte < _SPACE or byte == _DELETE:
                        letters = ptr8(b"0123456789abcdef\\u00")
                        for index in range(4):
                            target[length + index] = letters[16 + index]
                        target[length + 4] = letters[byte >> 4]
                        length += 5
                        byte = letters[byte & 15]
                target[length] = byte
                length += 1
                position += 1
            self.length = length
            if position > end:
                return self
            self.make_room(end - position)
