"""The text in the middle of the screen: a card (a question or a problem), then the reply."""

from array import array

from micropython import const

from ..wire import slot
from .text import line_end

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot

_CAPACITY = const(4016)  # one whole text slot, and its marks
_CARD_CHARACTERS = const(120)
_ELLIPSIS_ROOM = const(3)  # characters
_ELLIPSIS = b"\xe2\x80\xa6"


class Transcript:
    """Keeps the end of a text of any length. Row n shows `text[starts[n]:starts[n + 1]]`."""

    def __init__(self, rows: int, width: int, advances: bytes) -> None:
        self.text = bytearray(_CAPACITY)
        self.starts = array("H", bytes(2 * (rows + 1)))
        self.card_end = 0
        self._length = 0
        self._segment = -1
        self._segment_start = 0
        self._width = width
        self._advances = advances

    def begin(self, card: str) -> None:
        """Starts again with a card. What is too long for the screen is cut."""
        self._segment = -1
        content = card[:_CARD_CHARACTERS].encode()
        shown = 0
        for _ in range(len(self.starts) - 1):
            shown = line_end(content, shown, len(content), self._width, self._advances)
        if shown < len(content) or len(card) > _CARD_CHARACTERS:
            content = content[:shown].decode().rstrip()[:-_ELLIPSIS_ROOM].encode() + _ELLIPSIS
        self._length = 0
        self._append(content, 0, len(content))
        self.card_end = self._length

    def add(self, segment: int, text: Slot, complete: bool) -> None:
        """Adds a piece of a segment, or puts the complete segment in place of its pieces."""
        if segment != self._segment:
            if self._length > self.card_end:
                self._append(b"\n", 0, 1)
            self._segment = segment
            self._segment_start = self._length
        elif complete and slot.was_cut(text):
            return  # the pieces already reach further
        elif complete:
            self._length = self._segment_start
        self._append_slot(text)

    def lay_out(self) -> None:
        """Fills `starts` with the last lines that fit."""
        row = position = self.starts[0] = 0
        while row + 1 < len(self.starts) or position < self._length:
            if row + 1 < len(self.starts):
                row += 1
            else:
                self._scroll()
            self.starts[row] = position = self._line_end(position)

    def _scroll(self) -> None:
        for row in range(len(self.starts) - 1):
            self.starts[row] = self.starts[row + 1]

    def _line_end(self, start: int) -> int:
        end = self.card_end if start < self.card_end else self._length
        return line_end(self.text, start, end, self._width, self._advances)

    def _append_slot(self, text: Slot) -> None:
        self._append(text, slot.CONTENT, slot.end(text))
        if slot.was_cut(text):
            self._append(_ELLIPSIS, 0, len(_ELLIPSIS))

    def _append(self, source: Slot | bytes, start: int, end: int) -> None:
        if self._length + end - start > _CAPACITY:
            self._forget(self._length + end - start - _CAPACITY)
        slot.transfer(self.text, self._length, source, start, end)
        self._length += end - start

    def _forget(self, count: int) -> None:
        """Drops whole lines from the top, so that the rest wraps as before."""
        cut = 0
        while cut < count:
            cut = self._line_end(cut)
        slot.transfer(self.text, 0, self.text, cut, self._length)
        self._length -= cut
        self.card_end = max(self.card_end - cut, 0)
        self._segment_start = max(self._segment_start - cut, 0)
