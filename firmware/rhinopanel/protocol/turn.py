"""One question and its reply. Only an open reply may show content or run a tool.

IDLE -> ASKED -> OPEN -> IDLE
          |       |
          v       v
    WITHDRAWN -> CANCELLED -> IDLE
"""

import json
from time import ticks_add, ticks_diff

from micropython import const

from ..wire import slot
from . import question
from .channel import MESSAGE, SIGNALING, TOKEN_SIZE
from .envelope import ID_SIZE
from .request import Request, accepted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from .calls import Calls
    from .channel import Channel
    from .envelope import Envelope

_IDLE = const(0)
_ASKED = const(1)
_WITHDRAWN = const(2)  # cancelled before the reply had an id to cancel it by
_OPEN = const(3)
_CANCELLED = const(4)

_CONFLICT = const(409)
_SILENCE_MS = const(120_000)
_AFTER_CANCEL_MS = const(10_000)  # how long respDone may take once a cancel is answered
_TRACKED_SEGMENTS = const(29)  # bits of a small int


class Turn:
    def __init__(self, channel: Channel, calls: Calls) -> None:
        self.waiting: list | None = None  # the parts of a question that is not yet sent
        self.conflicts = 0  # questions refused with 409 since a reply last opened
        self._channel = channel
        self._calls = calls
        self._input = Request(channel, MESSAGE)
        self._cancel = Request(channel, SIGNALING)
        self._input_id = slot.new(TOKEN_SIZE)
        self._reply_id = slot.new(ID_SIZE)
        self._phase = _IDLE
        self._due = 0
        self._first_open_segment = 0
        self._closed_segments = 0  # one bit each, counted from the first open one

    def busy(self) -> bool:
        return self._phase != _IDLE

    def send_waiting(self, modalities: list[str]) -> None:
        parts, self.waiting = self.waiting, None
        try:
            shown = question.check(parts, modalities)
        except ValueError:  # the session opened after the question was taken, on narrower terms
            self._channel.listener.reply_finished("failed", "unsupportedModality")
            return
        self._channel.issue(self._input_id)
        params = {
            "inputId": slot.text(self._input_id),
            "contents": parts,
            "outputModalities": ["text"],
        }
        self._enter(_ASKED, _SILENCE_MS)
        self._input.start("inputSend", json.dumps(params).encode())
        self._channel.listener.asked(shown)

    def cancel(self) -> None:
        """Takes effect at once: from here on, this reply shows nothing and runs nothing."""
        if self.waiting:
            self.waiting = None
            self._channel.listener.dropped("questionCancelled")
        if self._phase == _ASKED:
            self._phase = _WITHDRAWN
        elif self._phase == _OPEN:
            self._send_cancel()

    def finish(self, status: Slot | str, reason: Slot | str | None) -> None:
        if self._phase == _IDLE:
            return
        self._phase = _IDLE
        self._input.settle()
        self._cancel.settle()
        self._calls.abandon()
        self._channel.listener.reply_finished(status, reason)

    def tick(self) -> None:
        self._input.tick()
        self._cancel.tick()
        if self._phase == _IDLE or ticks_diff(self._channel.now, self._due) < 0:
            return
        if self._phase == _OPEN:
            self._send_cancel()  # else the platform would refuse the next question
        else:
            self.finish("failed", "replyTimeout")

    def take_answer(self, route: int, answer: Envelope) -> bool:
        if self._input.take_answer(route, answer):
            if not accepted(answer):
                self.conflicts += slot.number(answer.code) == _CONFLICT
                self.finish("failed", answer.reason)
        elif self._cancel.take_answer(route, answer):
            self._enter(_CANCELLED, _AFTER_CANCEL_MS)
        else:
            return False
        return True

    def take_error(self, error: Envelope) -> None:
        """A final sessionError about this turn ends it, and respDone may never come."""
        if slot.holds(error.error_scope, "input"):
            ours = slot.same(error.input_id, self._input_id)
        else:
            ours = slot.holds(error.error_scope, "response") and self._is_reply(error)
        if ours and not slot.holds(error.retryable, "true"):
            self.finish("failed", error.reason)

    def concerns(self, event: Envelope) -> bool:
        if not slot.holds(event.method, "respCreated"):
            return self._is_reply(event)
        expected = self._phase == _ASKED or self._phase == _WITHDRAWN
        return expected and slot.same(event.input_id, self._input_id)

    def take_event(self, event: Envelope) -> str | None:
        """Takes an event that `concerns` this turn. Returns why, if it is dropped."""
        method = event.method
        if self._phase < _OPEN:
            self._open(event)
            return None
        if slot.holds(method, "respDone"):
            if not slot.present(event.status):
                return "malformed"
            self.finish(event.status, event.reason)
            return None
        if self._phase == _CANCELLED:
            return "cancelled"
        self._enter(_OPEN, _SILENCE_MS)
        if slot.holds(method, "toolCallExecute"):
            return self._calls.execute(event, self._reply_id)
        return self._show(event)

    def _show(self, event: Envelope) -> str | None:
        method = event.method
        is_delta = slot.holds(method, "respTextDelta")
        is_media = slot.holds(method, "respMedia")
        is_result = slot.holds(method, "toolCallResult")
        if is_delta or is_media or slot.holds(method, "respTextDone"):
            if not slot.present(event.content_index):
                return "malformed"
            if not self._claim_segment(slot.number(event.content_index), not is_delta):
                return "duplicateContent"
            if is_media:
                self._channel.listener.media(event)
            else:
                self._channel.listener.text(event, not is_delta)
        elif is_result or slot.holds(method, "toolCallStart"):
            if is_result:
                self._calls.claim(event)  # it is over, so a late toolCallExecute must not run it
            self._channel.listener.tool_notice(event, is_result)
        elif slot.holds(method, "respEmotion"):
            self._channel.listener.emotion(event)
        else:
            return "unknownMethod"
        return None

    def _claim_segment(self, index: int, close: bool) -> bool:
        """Whether a segment is still open. One that falls far behind counts as closed."""
        excess = index - self._first_open_segment - _TRACKED_SEGMENTS
        if excess > 0:
            self._first_open_segment += excess
            self._closed_segments >>= min(excess, _TRACKED_SEGMENTS + 1)
        bit = index - self._first_open_segment
        if bit < 0 or self._closed_segments >> bit & 1:
            return False
        self._closed_segments |= close << bit
        return True

    def _open(self, created: Envelope) -> None:
        self._input.settle()  # the reply can overtake the ack
        slot.copy(self._reply_id, created.reply_id)
        self._first_open_segment = self._closed_segments = self.conflicts = 0
        if self._phase == _WITHDRAWN:
            self._send_cancel()
        else:
            self._enter(_OPEN, _SILENCE_MS)

    def _send_cancel(self) -> None:
        self._enter(_CANCELLED, _SILENCE_MS)
        self._calls.abandon()
        params = json.dumps({"respId": slot.text(self._reply_id)})
        self._cancel.start("respCancel", params.encode())

    def _is_reply(self, event: Envelope) -> bool:
        return self._phase >= _OPEN and slot.same(event.reply_id, self._reply_id)

    def _enter(self, phase: int, patience_ms: int) -> None:
        self._phase = phase
        self._due = ticks_add(self._channel.now, patience_ms)
