"""What is on show: the chat, a page at a time, or the face, the time and the prompts at rest."""

from micropython import const

from ..paging import rarely
from ..wire import slot
from . import layout
from .markdown import Markdown
from .text import ELLIPSIS, LINE_FEED, SPACE, checksum, feed

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array

    from ..wire.slot import Slot
    from .transcript import Transcript

REST = const(-2)

_CAPTION_SIZE = const(60)
_FACE_SIZE = const(4)
_MINUTES_A_DAY = const(1440)
_NO_SEGMENT = const(-1)
_SMILING = const("🙂")
_THINKING = const("🤔")
_SAD = const("😔")


class View:
    """It draws nothing: `stale` tells the painter which kinds of band have changed."""

    def __init__(self, transcript: Transcript, offsets: array, has_footer: bool) -> None:
        self.transcript = transcript
        self.state = slot.new(_CAPTION_SIZE)
        self.note = slot.new(_CAPTION_SIZE)
        self.face = slot.new(_FACE_SIZE)
        self.minutes = -1  # since midnight, if that is known
        self.stale = 0
        self._markdown = Markdown(transcript)
        self._utc_offsets = offsets
        self._has_footer = has_footer
        self._unix_minutes = 0
        self._segment = _NO_SEGMENT
        self._checksum = 0  # of the segment's pieces so far
        self.clear()

    def show_state(self, text: str) -> None:
        slot.fill(self.state, text)
        self.stale |= layout.CAPTION

    def show_face(self, emoji: Slot) -> None:
        slot.copy(self.face, emoji)
        self._is_thinking = False
        self.stale |= layout.CAPTION | layout.FACE

    def show_note(self, text: str, detail: Slot | None) -> None:
        slot.fill(self.note, text)
        if detail:
            slot.append(self.note, detail, slot.CONTENT, slot.end(detail))
        self.stale |= layout.NOTE

    @rarely
    def show_question(self, text: str) -> None:
        self._begin(text, layout.QUESTION, _THINKING)
        self.is_busy = self._is_thinking = True

    @rarely
    def show_problem(self, text: str) -> None:
        self._begin(text, layout.PROBLEM, _SAD)
        self.has_problem = True

    @rarely
    def clear(self) -> None:
        self._begin("", layout.PLAIN, _SMILING)
        self.is_resting = True

    def show_reply(self, segment: int, text: Slot, complete: bool) -> None:
        """Adds a piece of a segment, or puts the complete segment in place of its pieces."""
        self._note_growth()
        if segment != self._segment:
            self._end_segment()
            self._segment = segment
            self.transcript.end_line()
            self.transcript.keep()
        elif complete and (slot.was_cut(text) or checksum(0, text) == self._checksum):
            self._end_segment()  # the pieces reach as far, or further
            return
        elif complete:
            self.transcript.rewind()
            self._markdown.reset()
        self._checksum = checksum(self._checksum, text)
        feed(text, self._markdown)
        if slot.was_cut(text):
            self.transcript.put(ELLIPSIS)
        if complete:
            self._end_segment()

    @rarely
    def finish(self) -> None:
        """The reply is over. A panel with no row for the note gets it as the last line."""
        self._end_segment()
        if self.is_busy and not self._has_footer:
            self.transcript.style = layout.REMARK
            feed(self.note, self.transcript)
        self.is_busy = False
        self.stale |= layout.NOTE
        self._note_growth()

    def show_time(self, unix_minutes: int) -> None:
        """0 if the time is unknown."""
        if unix_minutes != self._unix_minutes:
            self._unix_minutes = unix_minutes
            index = len(self._utc_offsets) - 2
            while self._utc_offsets[index] > unix_minutes:
                index -= 2
            local = unix_minutes + self._utc_offsets[index + 1]
            self.minutes = local % _MINUTES_A_DAY if unix_minutes else -1
            self.stale |= layout.CLOCK

    def open_page(self, page: int) -> None:
        """Or the nearest that there is. At REST, or with nothing to read, the view is at rest."""
        self.transcript.page = max(min(page, self.transcript.pages() - 1), 0)
        self.is_resting = page == REST or not self.transcript.lines
        self.stale = layout.EVERY_KIND

    @rarely
    def _begin(self, text: str, style: int, face: str) -> None:
        """A question is cut to a third of a page."""
        self._end_segment()
        most_lines = max(self.transcript.rows // 3, 1) if style == layout.QUESTION else len(text)
        while (count := self._set_card(text, style, most_lines)) < len(text):
            text = text[: count - 1].rstrip() + "…"
        self.transcript.end_line()
        slot.fill(self.face, face)
        slot.clear(self.note)
        self.is_busy = self.has_problem = self.is_resting = self._is_thinking = False
        self.turns_itself = self.is_active = True
        self.stale = layout.EVERY_KIND

    @rarely
    def _set_card(self, text: str, style: int, most_lines: int) -> int:
        """Returns how many characters fit."""
        transcript = self.transcript
        transcript.clear()
        transcript.style = style
        for count, letter in enumerate(text):
            transcript.put(max(ord(letter), SPACE))
            if transcript.lines > most_lines:
                return count
        return len(text)

    def _end_segment(self) -> None:
        self._markdown.put(LINE_FEED)
        self._markdown.reset()
        self._segment = _NO_SEGMENT
        self._checksum = 0

    def _note_growth(self) -> None:
        if self._is_thinking:
            self._is_thinking = False
            slot.fill(self.face, _SMILING)
            self.stale |= layout.CAPTION | layout.FACE
        if self.is_resting:  # the reply has outlasted a lost connection
            self.is_resting = False
            self.stale = layout.EVERY_KIND
        self.is_active = True
        self.stale |= layout.LINE
