"""The serial port: lines in, one JSON object a line out."""

import sys
from select import POLLIN, poll

from micropython import const

from .wire import slot
from .wire.writer import Writer

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .wire.slot import Slot

_OUTPUT_SIZE = const(128)
_LONGEST_LINE = const(4096)
_BYTES_PER_TURN = const(260)  # all that the port's buffer holds
_BACKSPACE = const(0x08)
_DELETE = const(0x7F)
_LINE_FEED = const(0x0A)
_RETURN = const(0x0D)
_CHECKPOINT = const(0x16)  # asks for a `received` event, so that a sender can pace itself


class Console(Writer):
    """Print with `console.event(name).put(key, value).send()`, which allocates nothing."""

    def __init__(self) -> None:
        super().__init__(_OUTPUT_SIZE)
        self.line = bytearray()
        self._byte = bytearray(1)
        self._input = poll()
        self._input.register(sys.stdin, POLLIN)

    def event(self, name: str) -> "Console":
        self.raw('{"event":').string(name)
        return self

    def put(self, key: str, value: Slot | str | int | list | None) -> "Console":
        self.raw(',"').raw(key).raw('":')
        kind = type(value)
        if kind is int:
            self.number(value)  # type: ignore[arg-type]
        elif kind is bool:
            self.raw("true" if value else "false")
        elif kind is list:
            self.raw(repr(value))
        elif kind is str or (value and slot.present(value)):
            self.string(value)
        else:
            self.raw("null")
        return self

    def send(self) -> None:
        self.raw("}\r\n")
        self.make_room(0)

    def error(self, message: str) -> None:
        self.event("error").put("message", message).send()

    def make_room(self, _size: int) -> None:
        sys.stdout.buffer.write(self.buffer, 0, self.length)
        self.length = 0

    def read(self) -> bool:
        """Reads what has arrived, and says whether `line` is complete. Then take or skip it."""
        for _ in range(_BYTES_PER_TURN):
            if not self._has_input():
                break
            sys.stdin.buffer.readinto(self._byte)
            byte = self._byte[0]
            if byte == _CHECKPOINT:
                self.event("received").send()
            elif byte == _BACKSPACE or byte == _DELETE:
                self._erase_character()
            elif byte != _LINE_FEED and byte != _RETURN:
                if len(self.line) <= _LONGEST_LINE:
                    self.line.append(byte)
            elif len(self.line) > _LONGEST_LINE:
                self.line = bytearray()
                self.error("the line is too long: keep it to 4,096 bytes")
            elif self.line:
                return True
        return False

    def take_line(self) -> str:
        line, self.line = self.line, bytearray()
        return str(line, "utf-8")

    def skip_line(self) -> None:
        """Keeps the buffer, so that the same line again allocates nothing."""
        self.line[:] = b""

    def _erase_character(self) -> None:
        while 0 < len(self.line) <= _LONGEST_LINE:
            erased = self.line[-1]
            self.line[-1:] = b""
            if erased & 0xC0 != 0x80:
                break

    def _has_input(self) -> bool:
        for _ in self._input.ipoll(0):
            return True
        return False
