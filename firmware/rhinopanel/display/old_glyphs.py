"""Reads the first release's glyph pack, RPG1, as if it were today's. Loaded only for one."""

from array import array

from micropython import const

from ..wire import slot
from . import glyphs
from .glyphs import Glyphs

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from io import FileIO

_NARROW = const(256)  # code points below this are their own numbers, and have their own widths
_INDEX_AT = const(6 + _NARROW)
_NO_NUMBER = const(0x4000)
_MIDDLE_DOT = const(0xB7)
_NEVER_FIRST = " ,.!?:;)、。，！？：；）》」』】”…"
_NEVER_LAST = "(（《「『【“"


class OldGlyphs(Glyphs):
    """It has no bold, and no large faces or figures."""

    def __init__(self, file: FileIO) -> None:
        self._width, self._height = file.read(2)
        self._advances = file.read(_NARROW)
        self._bitmap = bytearray(self._width // 4 * self._height)
        header = array("H", [0] * glyphs.FIELD_COUNT)
        header[glyphs.LINE_HEIGHT] = self._height + 3 * (self._width > 12)
        header[glyphs.SQUARE] = self._width
        header[glyphs.FIRST_SQUARE] = _NO_NUMBER
        records = bytearray(glyphs.ASCII + 4 + 4 * header[glyphs.LINE_HEIGHT])
        super().__init__(file, header, records, _INDEX_AT)
        self._never_first = [self.find(ord(sign)) for sign in _NEVER_FIRST]
        self._never_last = [self.find(ord(sign)) for sign in _NEVER_LAST]

    def find(self, code: int) -> int:
        if 0xA0 <= code < _NARROW:
            return code
        return Glyphs.find(self, code)  # super() would allocate

    def load(self, number: int) -> int:
        record = self._record
        record[0] = self._width if number == glyphs.BOX else self._advance(number)
        record[1] = self._breaks(number)
        record[2] = (self.header[glyphs.LINE_HEIGHT] - self._height) // 2
        record[3] = 0 if number == glyphs.BLANK else self._height
        self._read(_MIDDLE_DOT if number == glyphs.BULLET else number)
        return glyphs.ASCII

    def _read(self, number: int) -> None:
        self._file.seek(_INDEX_AT + glyphs.INDEX_SIZE + number * len(self._bitmap))
        self._file.readinto(self._bitmap)
        for line in range(self._height):
            self._copy_line(line, self._width // 4)

    def _advance(self, number: int) -> int:
        if number == glyphs.BULLET:
            return self._width * 3 // 4
        return self._advances[number] if number < _NARROW else self._width

    def _breaks(self, number: int) -> int:
        before = glyphs.MAY_BREAK * (number >= _NARROW)
        after = glyphs.MAY_BREAK * (number >= _NARROW or number == ord(" "))
        if number in self._never_first:
            before = glyphs.NEVER_BREAK
        if number in self._never_last:
            after = glyphs.NEVER_BREAK
        return before | after << 2

    def _copy_line(self, line: int, size: int) -> None:
        slot.transfer(self._record, 4 + 4 * line, self._bitmap, line * size, line * size + size)
