"""Opens a session, and opens another whenever it is lost.

    OFFLINE -> REPORTING -> CREATING -> NEGOTIATING -> READY -> ENDING
                  ^    \\-> SYNCING -----------------/
                  '-- PAUSED <-- any refusal or end

Capabilities are reported before every session, since the platform forgets them after an hour.
"""

import json
from time import ticks_add, ticks_diff

from micropython import const

from ..backoff import pause_ms
from ..wire import slot
from .channel import SIGNALING
from .request import Request, accepted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .channel import Channel
    from .envelope import Envelope
    from .resume import Resumption
    from .tools import Tools

_OFFLINE = const(0)
_PAUSED = const(1)
_REPORTING = const(2)
_CREATING = const(3)
_NEGOTIATING = const(4)
_SYNCING = const(5)
_READY = const(6)
_ENDING = const(7)

_NEGOTIATION_MS = const(30_000)
_STEADY_MS = const(10_000)  # a session that lasted this long was no failure


class Session:
    def __init__(
        self, channel: Channel, tools: Tools, modalities: list[str], resumption: Resumption | None
    ) -> None:
        self.request = Request(channel, SIGNALING)
        self.event_mark = slot.new(slot.NUMBER_SIZE)
        self.message_mark = slot.new(slot.NUMBER_SIZE)
        self.modalities = modalities  # the kinds of input that the platform agreed to
        self._wanted_modalities = modalities
        self._channel = channel
        self._tools = tools
        self._resumption = resumption
        self._phase = _OFFLINE
        self._revision = 1
        self._reported_tools = 0
        self._failures = 0
        self._due = 0

    def online(self) -> bool:
        return self._phase != _OFFLINE

    def ready(self) -> bool:
        return self._phase == _READY

    def connected(self) -> None:
        self._report()

    def disconnected(self) -> None:
        if self._resumption and self._phase == _READY:
            self._resumption.lost(self._channel.now)
        self.request.settle()
        self._phase = _OFFLINE

    def end(self) -> None:
        if self._phase == _READY:
            self._phase = _ENDING
            self._failures = 0
            self.request.start("sessionEnd", b'{"reason":"userStopped"}')

    def restart(self, problem: str | None) -> None:
        """Forgets the session, and opens a new one after a pause."""
        self.request.settle()
        if self._resumption:
            self._resumption.forget()
        self._wait(_PAUSED, pause_ms(self._failures))
        self._failures += 1
        if problem:
            self._channel.listener.failed("session", problem)

    def tick(self) -> None:
        self.request.tick()
        if self._resumption:
            self._resumption.tick(self._channel.now)
        if ticks_diff(self._channel.now, self._due) < 0:
            return
        if self._phase == _PAUSED:
            self._report()
        elif self._phase == _NEGOTIATING:
            self.restart("The platform did not establish the session.")
        elif self._phase == _READY:
            self._failures = 0

    def answered(self, answer: Envelope) -> None:
        """Takes the answer to `self.request`."""
        phase = self._phase
        if phase == _ENDING:
            self.restart(None)
        elif phase == _SYNCING and self._resumption:
            if accepted(answer) and self._resumption.accept(self, answer):
                self._wait(_READY, _STEADY_MS)
            else:
                self._create()
        elif not accepted(answer):
            self._refused(answer)
        elif phase == _REPORTING and self._revision == slot.number(answer.accepted_revision):
            if self._resumption and self._resumption.possible:
                self._phase = _SYNCING
                self.request.start("sessionSync", self._resumption.params(self))
            else:
                self._create()
        elif phase == _CREATING and slot.length(answer.session_id):
            self._created(answer)
        else:
            self._refused(answer)

    def take_event(self, event: Envelope) -> str | None:
        """Takes news from the signalling route. Returns why, if it is to be dropped."""
        if self._phase < _NEGOTIATING or not slot.same(event.session_id, self._channel.session_id):
            return "wrongSession"
        if slot.difference(event.event_sequence, self.event_mark) <= 0:
            return "replayed"
        if slot.holds(event.method, "sessionEstablished"):
            if self._phase == _NEGOTIATING:
                self._wait(_READY, _STEADY_MS)
        elif slot.holds(event.method, "sessionEnded"):
            self.restart(None)
        elif slot.holds(event.method, "sessionError"):
            self._channel.listener.refused("session", event)
            scope = event.error_scope
            of_session = not slot.present(scope) or slot.holds(scope, "session")
            if of_session and not slot.holds(event.retryable, "true"):
                self.restart("The session failed: %s." % slot.text(event.reason))
        else:
            return "unknownMethod"
        slot.copy(self.event_mark, event.event_sequence)
        return None

    def _report(self) -> None:
        self._phase = _REPORTING
        if 0 < self._reported_tools < len(self._tools.added):  # other content, so another revision
            self._revision += 1
        self._reported_tools = len(self._tools.added)
        features = '"sessionSync"' if self._resumption else ""
        params = '"revision":%d,"purposes":["aiConversation"],"transports":["none"],"features":[%s]'
        self._offer("capabilityReport", params % (self._revision, features))

    def _create(self) -> None:
        self._phase = _CREATING
        slot.clear(self._channel.session_id)
        if self._resumption:
            self._resumption.forget()
        self._offer("sessionCreate", '"purpose":"aiConversation","transport":"none","tracks":[]')

    def _offer(self, method: str, params: str) -> None:
        offer = '{%s,"inputModalities":%s,"outputModalities":["text"],"frontendTools":%s}'
        offer %= (params, json.dumps(self._wanted_modalities), self._tools.declaration())
        self.request.start(method, offer.encode())

    def _created(self, answer: Envelope) -> None:
        slot.copy(self._channel.session_id, answer.session_id)
        slot.set_number(self.event_mark, 0)
        slot.set_number(self.message_mark, 0)
        selected = answer.parse_details().get("inputModalities")
        selected = selected if isinstance(selected, list) else ["text"]
        self.modalities = [kind for kind in self._wanted_modalities if kind in selected]
        self._tools.ledger.clear()
        if self._resumption:
            self._resumption.created(answer)
        self._wait(_NEGOTIATING, _NEGOTIATION_MS)

    def _refused(self, answer: Envelope) -> None:
        if slot.present(answer.current_revision):
            self._revision = slot.number(answer.current_revision) + 1
        reason = slot.text(answer.reason) or "code %d" % slot.number(answer.code)
        self.restart("The platform refused a session: %s." % reason)

    def _wait(self, phase: int, wait_ms: int) -> None:
        self._phase = phase
        self._due = ticks_add(self._channel.now, wait_ms)
