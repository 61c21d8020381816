"""Drops Markdown's marks, or turns them into styles, one character at a time.

What a mark means depends on what follows it, so a run of one mark is held back until another
character comes. That is all the state there is, and a delta may end anywhere.
"""

from micropython import const

from . import glyphs, layout
from .text import LINE_FEED, SPACE
from .transcript import BOLD

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .typesetter import Typesetter

_TAB = const(0x09)
_RETURN = const(0x0D)
_HASH = const(0x23)
_OPEN_PARENTHESIS = const(0x28)
_CLOSE_PARENTHESIS = const(0x29)
_STAR = const(0x2A)
_PLUS = const(0x2B)
_DASH = const(0x2D)
_DOT = const(0x2E)
_SLASH = const(0x2F)
_COLON = const(0x3A)
_EQUALS = const(0x3D)
_GREATER = const(0x3E)
_OPEN_BRACKET = const(0x5B)
_BACKSLASH = const(0x5C)
_CLOSE_BRACKET = const(0x5D)
_UNDERSCORE = const(0x5F)
_BACKTICK = const(0x60)
_PIPE = const(0x7C)
_TILDE = const(0x7E)

_INLINE_MARKS = (_STAR, _UNDERSCORE, _TILDE, _BACKTICK, _CLOSE_BRACKET, _BACKSLASH, _PIPE)
_BLOCK_MARKS = (SPACE, _HASH, _GREATER, _DASH, _PLUS, _EQUALS, _COLON)

# What is open on this line, a bit each. The first two are also the lengths of their marks.
_EMPHASIS = const(1)
_STRONG = const(2)
_CODE_SPAN = const(4)
_BRACKET = const(8)
_TABLE_ROW = const(16)
_NUMBER = const(32)  # the line has only digits so far
_TEXT = const(64)  # the line's own marks are over

_REST_OF_LINE = const(1 << 20)  # more parentheses than will ever close


class Markdown:
    def __init__(self, typesetter: Typesetter) -> None:
        self._typesetter = typesetter
        self.reset()

    def reset(self) -> None:
        self._is_fenced = False
        self._mark = self._count = 0
        self._start_line()

    def put(self, code: int) -> None:
        code = SPACE if code == _TAB else code
        if code == _RETURN or (self._count and code != self._mark and self._end_run(code)):
            return
        if code == LINE_FEED:
            self._typesetter.end_line()
            self._start_line()
        elif self._hidden:
            self._hidden += (code == _OPEN_PARENTHESIS) - (code == _CLOSE_PARENTHESIS)
        elif code in _INLINE_MARKS or (not self._open & _TEXT and code in _BLOCK_MARKS):
            self._mark = code
            self._count += 1
        else:
            self._write(code)

    def _start_line(self) -> None:
        self._typesetter.style = layout.CODE if self._is_fenced else layout.PLAIN
        self._typesetter.bold = self._open = self._previous = 0
        self._hidden = 0  # how many parentheses deep in a link's address

    def _write(self, code: int) -> None:
        self._typesetter.put(code)
        self._previous = code
        if code == _DOT and self._open & _NUMBER and not self._is_fenced:
            self._typesetter.style = layout.INDENTED  # the rest of a numbered item
        if not _SLASH < code < _COLON:
            self._open &= ~_NUMBER
        elif not self._open & _TEXT:
            self._open |= _NUMBER
        self._open |= _TEXT | _BRACKET * (code == _OPEN_BRACKET)

    def _end_run(self, following: int) -> bool:
        """Acts on the marks held back. Returns whether they took the next character with them."""
        is_prose = not self._is_fenced and not self._open & _CODE_SPAN
        is_taken = is_prose and self._take_pair(following)
        if not (
            is_taken
            or (not self._open & _TEXT and self._take_block(self._mark, following))
            or (not self._is_fenced and self._take_inline(self._mark, following))
        ):
            for _ in range(self._count):
                self._write(self._mark)
        self._count = 0
        return is_taken

    def _take_pair(self, following: int) -> bool:
        """An escaped character, or the ]( between a link's text and its address."""
        if self._mark == _BACKSLASH:
            if self._count > 1 or not SPACE < following <= _TILDE or _is_word(following):
                return False
            self._write(following)
        elif self._mark == _CLOSE_BRACKET and self._open & _BRACKET:
            self._open ^= _BRACKET
            if following != _OPEN_PARENTHESIS:
                return False
            self._typesetter.erase_bracket()
            self._hidden = 1
        else:
            return False
        return True

    def _take_block(self, mark: int, following: int) -> bool:
        """Marks at the start of a line."""
        typesetter = self._typesetter
        is_table = self._open & _TABLE_ROW
        if mark == _BACKTICK and self._count >= 3:
            self._is_fenced = not self._is_fenced
            self._hidden = _REST_OF_LINE
        elif self._is_fenced:
            return mark == SPACE and following == _BACKTICK
        elif mark == SPACE:
            if self._count > 1:
                typesetter.style = layout.INDENTED
        elif self._count >= 3 and (following == LINE_FEED or (is_table and mark == _DASH)):
            self._hidden = _REST_OF_LINE  # a rule
        elif mark == _GREATER:
            typesetter.style = layout.QUOTE
        elif mark == _PIPE or (is_table and mark == _COLON):
            self._open |= _TABLE_ROW
        elif mark == _HASH and following == SPACE:
            typesetter.style = layout.HEADING
            typesetter.bold = BOLD
            self._open |= _TEXT
        elif following == SPACE and self._count == 1 and mark in (_STAR, _DASH, _PLUS):
            self._write(glyphs.BULLET)
            typesetter.style = layout.INDENTED
        else:
            return False
        return True

    def _take_inline(self, mark: int, following: int) -> bool:
        if mark == _BACKTICK:
            self._open ^= _CODE_SPAN
            return True
        if self._open & _CODE_SPAN:
            return False
        if mark == _STAR or mark == _UNDERSCORE:
            return self._count <= _EMPHASIS | _STRONG and self._take_emphasis(following)
        return (mark == _TILDE and self._count == 2) or (mark == _PIPE and following == LINE_FEED)

    def _take_emphasis(self, following: int) -> bool:
        """The marks in 2 * 3, a*b, *.py and snake_case are text."""
        is_single = self._count == 1
        if self._open & self._count:
            if self._mark == _UNDERSCORE and _is_word(following):
                return False
        elif (
            following <= SPACE
            or (is_single and _CLOSE_PARENTHESIS <= following <= _SLASH)
            or (_is_word(self._previous) and (is_single or _is_word(following)))
        ):
            return False
        self._open ^= self._count
        if self._typesetter.style != layout.HEADING:
            self._typesetter.bold = BOLD if self._open & _STRONG else 0
        return True


def _is_word(code: int) -> bool:
    """An ASCII digit or letter."""
    return _SLASH < code < _COLON or _BACKTICK < code | 0x20 < 0x7B
