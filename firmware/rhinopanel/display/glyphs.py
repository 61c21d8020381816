"""Reads glyphs from the pack on flash, one at a time. docs/formats.md describes the pack."""

from framebuf import GS2_HMSB, FrameBuffer
from micropython import const

_MAGIC = b"RPG1"
_HEADER_SIZE = const(6)
_NARROW = const(256)  # code points below this have a width of their own, and need no index
_INDEX_AT = const(_HEADER_SIZE + _NARROW)
_LAST_CODE = const(0x1FFFF)
_GLYPHS_AT = const(_INDEX_AT + (_LAST_CODE + 1) // 16 * 4)
_BOX = const(0)


class Glyphs:
    def __init__(self, path: str) -> None:
        self._file = open(path, "rb")
        header = self._file.read(_HEADER_SIZE)
        if not header.startswith(_MAGIC):
            raise ValueError(path + " is no glyph pack: run panelctl flash")
        self.width, self.height = header[len(_MAGIC) :]
        self.advances = self._file.read(_NARROW) + bytes([self.width])  # the last is for the rest
        self._bitmap = bytearray(self.width * self.height // 4)
        self._image = FrameBuffer(self._bitmap, self.width, self.height, GS2_HMSB)
        self._entry = bytearray(4)

    def load(self, code: int) -> FrameBuffer:
        """The image of a code point, in four shades. The next call overwrites it."""
        number = code if code < _NARROW else self._find(code)
        self._file.seek(_GLYPHS_AT + number * len(self._bitmap))
        self._file.readinto(self._bitmap)
        return self._image

    def _find(self, code: int) -> int:
        """An index entry covers 16 code points: the number of its first glyph, and a bit each."""
        if code > _LAST_CODE:
            return _BOX
        entry = self._entry
        self._file.seek(_INDEX_AT + (code >> 4) * 4)
        self._file.readinto(entry)
        present = entry[2] | entry[3] << 8
        if not present >> (code & 15) & 1:
            return _BOX
        number = entry[0] | entry[1] << 8
        present &= (1 << (code & 15)) - 1
        while present:
            present &= present - 1
            number += 1
        return number
