"""Gathers what is typed at the serial port into lines."""

import sys
from select import POLLIN, poll

from micropython import const

from ..paging import rarely

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..presenter import Presenter
    from .buttons import Buttons
    from .ports import Api
    from .status import Status

_USUAL_SIZE = const(32)  # a longer line borrows a buffer, until it has been carried out
_LONGEST_LINE = const(4096)
_BYTES_PER_TURN = const(260)  # all that the port's buffer holds
_BACKSPACE = const(0x08)
_DELETE = const(0x7F)
_LINE_FEED = const(0x0A)
_RETURN = const(0x0D)
_CHECKPOINT = const(0x16)  # asks for a `received` event, so that a sender can pace itself
_NO_MEMORY = const("not enough memory for this line: shorten it, or make main.py smaller")


class Lines:
    def __init__(
        self, poller: poll, agent: Api, presenter: Presenter, buttons: Buttons, status: Status
    ) -> None:
        self._agent = agent
        self._buttons = buttons
        self._status = status
        self._job: Iterator[None] | None = None
        self._presenter = presenter
        self._line = self._usual_line = bytearray(_USUAL_SIZE)
        self._length = 0
        self._fault: str | None = None  # why the line that is arriving is lost
        self._byte = bytearray(1)
        self._input = poll()
        self._input.register(sys.stdin, POLLIN)
        poller.register(sys.stdin, POLLIN)

    def tick(self, _now: int) -> None:
        """Nothing here is timed."""

    def serve(self, _now: int) -> bool:
        self._read()
        if self._job:  # such as a screenshot, which goes out between the loop's other work
            self._presenter.hold()
            if next(self._job, True):
                self._job = None
        return bool(self._job)

    def _read(self) -> None:
        for _ in range(_BYTES_PER_TURN):
            if not self._has_input():
                return
            sys.stdin.buffer.readinto(self._byte)
            byte = self._byte[0]
            if byte == _LINE_FEED or byte == _RETURN:
                self._end_line()
                return
            self._take(byte)

    def _has_input(self) -> bool:
        for _ in self._input.ipoll(0):
            return True
        return False

    def _take(self, byte: int) -> None:
        if self._length >= _USUAL_SIZE:
            self._presenter.hold()  # the port's buffer would overflow during a repaint
        if byte == _CHECKPOINT:
            self._presenter.console.event("received").send()
        elif byte == _BACKSPACE or byte == _DELETE:
            self._erase_character()
        elif self._length < len(self._line) or (not self._fault and self._borrow_buffer()):
            self._line[self._length] = byte
            self._length += 1

    @rarely
    def _erase_character(self) -> None:
        while self._length:
            self._length -= 1
            if self._line[self._length] & 0xC0 != 0x80:
                break

    @rarely
    def _borrow_buffer(self) -> bool:
        if self._length == _LONGEST_LINE:
            self._fault = "the line is too long: keep it to 4,096 bytes"
        else:
            try:
                self._line = bytearray(_LONGEST_LINE)
                self._line[:_USUAL_SIZE] = self._usual_line
            except MemoryError:
                self._fault = _NO_MEMORY
        return not self._fault

    def _end_line(self) -> None:
        if self._length == len("status") and self._line.startswith(b"status"):
            self._status.print()  # before anything is loaded, which would change the heap's figures
        elif self._length and not self._fault:
            self._execute()
        if self._fault:
            self._presenter.console.error(self._fault)
        self._line, self._length, self._fault = self._usual_line, 0, None

    @rarely
    def _execute(self) -> None:
        try:
            from .commands import Command

            command = Command(self._agent, self._presenter, self._buttons, self._status)
            command.read(self._line, self._length)
            self._line = self._usual_line  # a long line's buffer makes room for its question
            command.execute()
            self._job = command.job or self._job
        except MemoryError:
            self._fault = _NO_MEMORY
