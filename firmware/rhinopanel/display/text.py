"""Measures and wraps UTF-8 text, in English and Chinese alike."""

import micropython
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import object, ptr8

_LINE_FEED = const(0x0A)
_SPACE = const(0x20)
_APOSTROPHE = const(0x27)
_CURLY_APOSTROPHE = const(0x2019)
_NARROW = const(256)
_FIRST_IDEOGRAPHIC = const(0x2E80)

# Chinese typesetting rules, as 16-bit code points.
_NEVER_FIRST = (  # , . ! ? : ; ) and the full-width 、。，！？：；）》」』】”…
    b",\0.\0!\0?\0:\0;\0)\0\x01\x30\x02\x30\x0c\xff\x01\xff\x1f\xff\x1a\xff\x1b\xff\x09\xff"
    b"\x0b\x30\x0d\x30\x0f\x30\x11\x30\x1d\x20\x26\x20"
)
_NEVER_LAST = b"(\0\x08\xff\x0a\x30\x0c\x30\x0e\x30\x10\x30\x1c\x20"  # ( and （《「『【“


@micropython.viper
def size_at(text: ptr8, position: int) -> int:
    lead = text[position]
    return 1 if lead < 0x80 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4


@micropython.viper
def code_at(text: ptr8, position: int) -> int:
    code = text[position]
    if code < 0x80:
        return code
    size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> size
    for index in range(position + 1, position + size):
        code = code << 6 | text[index] & 0x3F
    return _APOSTROPHE if code == _CURLY_APOSTROPHE else code  # a Chinese font draws it wide


@micropython.viper
def advance(advances: ptr8, code: int) -> int:
    if code < _NARROW:
        return advances[code]
    if code >> 4 == 0xFE0 or (code >= 0x200B and code <= 0x200F):
        return 0  # variation selectors and joiners
    return advances[_NARROW]


@micropython.viper
def line_end(text: object, start: int, end: int, width: int, advances: object) -> int:
    """Where the line that begins at `start` ends and the next begins."""
    position = start
    last_break = start
    previous = 0
    while position < end:
        code = int(code_at(text, position))
        if code == _LINE_FEED:
            return position + 1
        if code != _SPACE:  # spaces may hang over the edge
            wide = code >= _FIRST_IDEOGRAPHIC or previous >= _FIRST_IDEOGRAPHIC
            if previous == _SPACE or (wide and bool(_may_break(previous, code))):
                last_break = position
        width -= int(advance(advances, code))
        if width < 0 and code != _SPACE and position > start:
            return last_break if last_break > start else position
        previous = code
        position += int(size_at(text, position))
    return end


@micropython.viper
def _may_break(before: int, after: int) -> bool:
    if _lists(_NEVER_LAST, before) or _lists(_NEVER_FIRST, after):
        return False
    return True


@micropython.viper
def _lists(codes: object, code: int) -> bool:
    letters = ptr8(codes)
    for index in range(0, int(len(codes)), 2):
        if letters[index] | letters[index + 1] << 8 == code:
            return True
    return False
