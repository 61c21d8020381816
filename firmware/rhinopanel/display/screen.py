"""The chat view: a header, the transcript and a footer. Only rows that change are redrawn."""

from array import array
from collections import namedtuple
from time import ticks_diff

from micropython import const

from ..outcome import FAILED, SUCCEEDED, UNKNOWN
from ..wire import slot
from .row import Row
from .transcript import Transcript

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..drivers.ports import Panel
    from ..wire.slot import Slot
    from .glyphs import Glyphs

Layout = namedtuple(
    "Layout",
    "width tops text_ys text_x text_width caption_width centred margin card_width bar_width"
    " pitch leading",
)

# Styles.
_HEADER = const(0)
_REPLY = const(1)
_QUESTION = const(2)
_PROBLEM = const(3)
_FOOTER = const(4)

_CAPTION_SIZE = const(60)
_FACE_GAP = const(6)
_STALE = const(-1)
_MULTIPLIER = const(0x01000193)
_CHECK_EVERY_MS = const(5_000)


class Screen:
    def __init__(
        self, panel: Panel, glyphs: Glyphs, layout: Layout, themes: dict, theme: str
    ) -> None:
        self.panel = panel
        self.proof = panel.proof
        self.theme = theme
        self.brightness = 100
        self._themes = themes
        self._layout = layout
        self._footer_row = len(layout.text_ys) - 1
        self._row = Row(glyphs, layout)
        self._transcript = Transcript(self._footer_row - 1, layout.text_width, glyphs.advances)
        self._face_x = layout.text_width - glyphs.width
        self._card_style = _QUESTION
        self._header = slot.new(_CAPTION_SIZE)
        self._footer = slot.new(_CAPTION_SIZE)
        self._face = slot.new(4)
        self._drawn = array("i", [_STALE] * (self._footer_row + 1))  # each row's fingerprint
        self._changed = self._text_changed = True
        self._checked_at = 0
        self._in_doubt = False  # the panel may not hold what was drawn

    def set_brightness(self, percent: int) -> None:
        self.brightness = percent
        self.panel.set_brightness(percent)

    def show_state(self, text: str) -> None:
        slot.fill(self._header, text)
        self._changed = True

    def show_face(self, emoji: Slot) -> None:
        slot.copy(self._face, emoji)
        self._changed = True

    def show_note(self, text: str, detail: Slot | None) -> None:
        slot.fill(self._footer, text)
        if detail:
            slot.append(self._footer, detail, slot.CONTENT, slot.end(detail))
        self._changed = True

    def show_card(self, text: str, is_problem: bool) -> None:
        """Clears the conversation, and starts with a question or a problem."""
        self._card_style = _PROBLEM if is_problem else _QUESTION
        self._transcript.begin(text)
        slot.clear(self._face)
        slot.clear(self._footer)
        self._changed = self._text_changed = True

    def show_reply(self, segment: int, text: Slot, complete: bool) -> None:
        self._transcript.add(segment, text, complete)
        self._changed = self._text_changed = True

    def tick(self, now: int) -> None:
        """Draws what has changed, and revives a panel that was reset or unplugged."""
        try:
            if not 0 <= ticks_diff(now, self._checked_at) < _CHECK_EVERY_MS:
                self._checked_at = now
                self._check_panel()
            if self._changed:
                self._draw()
        except OSError:
            pass  # an I2C panel is unplugged; the next switch reports it

    def switch(self, theme: str) -> str:
        """Repaints in a theme, and reads the panel back. Without a match, the old theme stays."""
        previous, self.theme = self.theme, theme
        self.panel.written = False
        self._in_doubt = not (self._repaint(False) or (self.panel.written and self._repaint(True)))
        if not self._in_doubt:
            return SUCCEEDED
        self.theme = previous
        self._forget_drawn()
        return UNKNOWN if self.panel.written else FAILED

    def _check_panel(self) -> None:
        self.panel.rest()
        was_reset = self.panel.was_reset()
        if was_reset or self._in_doubt:
            self._in_doubt = not self._repaint(was_reset)

    def _repaint(self, restart: bool) -> bool:
        try:
            if restart:
                self.panel.restart()
            self._forget_drawn()
            self._draw()
            return self.panel.verify()
        except OSError:
            return False

    def _forget_drawn(self) -> None:
        for index in range(len(self._drawn)):
            self._drawn[index] = _STALE
        self._changed = True

    def _draw(self) -> None:
        self.panel.hurry()
        if self._text_changed:
            self._transcript.lay_out()
        self._changed = self._text_changed = False
        if self._is_new(0, _fingerprint(self._header) ^ _fingerprint(self._face)):
            self._draw_caption(0, _HEADER, self._header)
        for index in range(1, self._footer_row):
            self._draw_line(index)
        if self._is_new(self._footer_row, _fingerprint(self._footer)):
            self._draw_caption(self._footer_row, _FOOTER, self._footer)
        self.panel.flush()

    def _draw_line(self, index: int) -> None:
        start = self._transcript.starts[index - 1]
        end = self._transcript.starts[index]
        if self._is_new(index, self._line_fingerprint(start, end)):
            self._row.begin(index, self._themes[self.theme], self._style_at(start))
            self._row.write(self._transcript.text, start, end)
            self.panel.draw(self._row)

    def _style_at(self, position: int) -> int:
        return self._card_style if position < self._transcript.card_end else _REPLY

    def _draw_caption(self, index: int, style: int, text: Slot) -> None:
        row = self._row
        row.begin(index, self._themes[self.theme], style)
        self._write(text)
        row.shorten(self._layout.caption_width)
        if style == _HEADER and slot.present(self._face):
            row.pen = row.pen + _FACE_GAP if self._layout.centred else self._face_x
            self._write(self._face)
        if self._layout.centred:
            row.text_x = (self._layout.width - row.pen) // 2
        self.panel.draw(row)

    def _write(self, text: Slot) -> None:
        self._row.write(text, slot.CONTENT, slot.end(text))

    def _line_fingerprint(self, start: int, end: int) -> int:
        text = self._transcript.text
        return slot.fingerprint(text, start, end, _MULTIPLIER) ^ self._style_at(start)

    def _is_new(self, index: int, fingerprint: int) -> bool:
        is_new = self._drawn[index] != fingerprint
        self._drawn[index] = fingerprint
        return is_new


def _fingerprint(text: Slot) -> int:
    return slot.fingerprint(text, slot.CONTENT, slot.end(text), _MULTIPLIER)
