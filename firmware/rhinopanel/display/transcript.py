"""Text that has been broken into lines as it arrived, and the page of it that is on show.

It is kept as glyph numbers, so that a repaint need not look anything up, and never takes much
more room than its UTF-8 did:

    0x00 to 0x0F    starts a line: its style, and whether it starts in bold
    0x10            switches bold on or off
    up to 0x7F      a glyph's number
    two of 0x80 on  a larger number, seven bits in each
"""

import micropython
from micropython import const

from ..wire import slot
from . import glyphs, layout
from .text import SPACE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import ptr8

    from .glyphs import Glyphs

STYLE_BITS = const(0x07)
BOLD = const(0x08)
SWITCH_BOLD = const(0x10)

_MOST_BYTES_A_GLYPH = const(8)  # with a blank line, two line starts and a switch
_FEWEST_ROWS_FOR_GAPS = const(6)
_EXCLAMATION_MARK = const(0x21)


class Transcript:
    """Set `style` before a line's first character, and `bold` at any time."""

    def __init__(self, pack: Glyphs, text: bytearray, rows: int, width: int, indents: bytes):
        self.text = text
        self.rows = rows
        self.width = width
        self.indents = indents  # by style
        self._glyphs = pack
        self._is_bold = 0  # at the end of the text
        self._after = 0  # what the last glyph says of a break after it
        # The best place so far to break the line: where, how good, and the pen and weight there.
        self._break_at = self._break_rank = self._break_pen = self._break_bold = 0
        self.clear()

    def clear(self) -> None:
        self.page = self._kept_length = self._kept_lines = 0
        self.rewind()

    def keep(self) -> None:
        """Settles all that has been put so far."""
        self._kept_length = self._length
        self._kept_lines = self.lines

    def rewind(self) -> None:
        """Drops what has been put since `keep`."""
        self._length = self._kept_length
        self.lines = self._kept_lines
        self.text[self._length] = self.style = self._line_style = self.bold = self.pen = 0
        self.rewritten = True  # lines other than the last have changed
        self._is_open = False
        self._wants_gap = True

    def pages(self) -> int:
        return max(self.lines - 1, 0) // self.rows + 1

    def end_line(self) -> None:
        """Ending a line that has not begun asks for a gap, which a heading does without."""
        self._wants_gap = not self._is_open and self._line_style != layout.HEADING
        self._is_open = False

    def put(self, code: int) -> None:
        number = self._glyphs.find(code)
        if not number or (number == SPACE and not self._takes_space()) or not self._make_room():
            return
        if not self._is_open:
            self._open_line()
        self._advance(number)
        if self.bold != self._is_bold:
            self._is_bold = self.bold
            self._append(SWITCH_BOLD)
        if number >= glyphs.ASCII:
            self._append(0x80 | number >> 7)
            number = 0x80 | number & 0x7F
        self._append(number)

    def erase_bracket(self) -> None:
        """Blanks the latest [, and the ! of an image before it."""
        position = self.text.rfind(b"[", 0, self._length)
        if position > 0:
            self.rewritten = True
            self.text[position] = glyphs.BLANK
            if self.text[position - 1] == _EXCLAMATION_MARK:
                self.text[position - 1] = glyphs.BLANK

    def _takes_space(self) -> bool:
        if self.style == layout.CODE:
            return not self._is_open or self.pen < self.width
        return self._is_open and self.text[self._length - 1] != SPACE

    def _open_line(self) -> None:
        if self._wants_gap and self.rows >= _FEWEST_ROWS_FOR_GAPS and self.lines % self.rows:
            self._append(layout.PLAIN)
            self.lines += 1
        self._line_style = self.style
        self._append(self.style)
        self.lines += 1
        self.pen = self.indents[self.style]
        self._is_open = True
        self._is_bold = self._break_at = self._break_rank = 0
        self._after = glyphs.NEVER_BREAK

    def _advance(self, number: int) -> None:
        """Moves the pen past a glyph, on a new line if need be. A space may hang over the edge."""
        measure = self._glyphs.measure(self._glyphs.in_bold(number) if self.bold else number)
        sides = self._after | measure >> 8 & 3
        if self._break_rank <= sides < glyphs.NEVER_BREAK:  # inside a word, until there is better
            self._break_rank = sides
            self._note_break()
        self._after = measure >> 10
        while self.pen + (measure & 0xFF) > self.width and number != SPACE:
            self._wrap()
        self.pen += measure & 0xFF

    def _note_break(self) -> None:
        self._break_at = self._length
        self._break_pen = self.pen
        self._break_bold = self._is_bold

    def _wrap(self) -> None:
        if not self._break_at:
            self._note_break()
        position = self._break_at - 1
        if self.text[position] != SPACE:
            position = self._length
            self._append(0)
            while position > self._break_at:
                self.text[position] = self.text[position - 1]
                position -= 1
        self.text[position] = self.style | self._break_bold
        self.lines += 1
        self.pen += self.indents[self.style] - self._break_pen
        self._break_at = self._break_rank = 0

    def _append(self, byte: int) -> None:
        self.text[self._length] = byte
        self._length += 1
        self.text[self._length] = 0  # so the last line ends as the others do

    def _make_room(self) -> bool:
        """Forgets the first page when the buffer is full."""
        while self._length + _MOST_BYTES_A_GLYPH >= len(self.text):
            if self.lines <= self.rows:
                return False
            self._forget(skip_lines(self.text, 0, self.rows))
        return True

    def _forget(self, size: int) -> None:
        slot.transfer(self.text, 0, self.text, size, self._length + 1)
        self._length -= size
        self.lines -= self.rows
        self.page = max(self.page - 1, 0)
        self.rewritten = True
        self._break_at = max(self._break_at - size, 0)
        self._kept_length = max(self._kept_length - size, 0)
        self._kept_lines = max(self._kept_lines - self.rows, 0)


@micropython.viper
def skip_lines(text: ptr8, position: int, count: int) -> int:
    """From the start of a line to that of a later one, which must exist."""
    while count:
        position += 1
        if text[position] < SWITCH_BOLD:
            count -= 1
    return position
