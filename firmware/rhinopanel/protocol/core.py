"""Hands each message to the part of the protocol that it concerns."""

from micropython import const

from ..wire import slot
from . import question
from .calls import Calls
from .channel import ACTION, CLOCK, MESSAGE, SIGNALING
from .clock import WallClock
from .session import Session
from .tools import Tools
from .turn import Turn

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .actions import Actions, Handler
    from .channel import Channel
    from .envelope import Envelope

_NO_SUCH_SESSION = const(404)
_MAX_CONFLICTS = const(3)


class Core:
    """The whole protocol. Set `channel.now` before calling any of it."""

    def __init__(self, channel: Channel, message: Envelope, modalities: list[str], sync: bool):
        self.tools = Tools()
        self.handlers: dict[str, Handler] = {}
        self.clock = WallClock(channel)
        self.calls = Calls(channel, self.tools, self.clock, message)
        self.turn = Turn(channel, self.calls)
        resumption = None
        if sync:
            from .resume import Resumption

            resumption = Resumption(self.clock)
        self.session = Session(channel, self.tools, modalities, resumption)
        self._channel = channel
        self._message = message
        self._actions: Actions | None = None

    def connected(self) -> None:
        self.clock.ask()
        self.session.connected()

    def disconnected(self) -> None:
        self.session.disconnected()
        self.turn.finish("failed", "connectionLost")

    def ask(self, parts: list) -> None:
        """Sends a question, once there is a session and no other reply is under way."""
        question.check(parts, self.session.modalities)
        if self.turn.waiting:
            raise ValueError("a question is already waiting: let it go out, or cancel")
        self.turn.waiting = parts
        self._align_turn()

    def end_session(self) -> None:
        self.session.end()
        self._align_turn()

    def tick(self) -> None:
        online = self.session.online()
        self.clock.tick(online)
        self.session.tick()
        self.turn.tick()
        self.calls.tick()
        if self._actions:
            self._actions.tick(online)
        self._align_turn()

    def receive(self, route: int | None, retained: bool) -> None:
        """Acts on the message that has just been fed to the envelope, if all of it is valid."""
        reason = self._message.finish() or ("retained" if retained else self._dispatch(route))
        if reason:
            self._channel.listener.dropped(reason)
        self._align_turn()

    def _align_turn(self) -> None:
        if not self.session.ready():
            self.turn.finish("failed", "sessionEnded")
        elif self.turn.waiting and not self.turn.busy():
            self.turn.send_waiting(self.session.modalities)

    def _dispatch(self, route: int | None) -> str | None:
        message = self._message
        if not slot.length(message.token) or not slot.length(message.method):
            return "malformed"
        if route is None:
            return "wrongTopic"
        if route == CLOCK:
            return self.clock.receive(message)
        if route == ACTION:
            return self._take_action()
        has_code = slot.present(message.code)
        if slot.present(message.message_sequence):
            if has_code or slot.present(message.event_sequence):
                return "malformed"
            return self._take_content() if route == MESSAGE else "wrongTopic"
        if has_code and not slot.holds(message.method, "sessionError"):
            return self._take_answer(route)
        if slot.present(message.event_sequence):
            return self._take_news() if route == SIGNALING else "wrongTopic"
        return "malformed"

    def _take_content(self) -> str | None:
        event = self._message
        session = self.session
        if not session.ready() or not slot.same(event.session_id, self._channel.session_id):
            return "wrongSession"
        if slot.difference(event.message_sequence, session.message_mark) <= 0:
            return "replayed"
        if not slot.length(event.reply_id) or not self.turn.concerns(event):
            return "replyNotOpen"
        reason = self.turn.take_event(event)
        if reason != "malformed" and reason != "unknownMethod":
            slot.copy(session.message_mark, event.message_sequence)
        return reason

    def _take_answer(self, route: int) -> str | None:
        answer = self._message
        if self.calls.take_answer(route, answer) or self.turn.take_answer(route, answer):
            if slot.number(answer.code) == _NO_SUCH_SESSION:
                self.session.restart(None)
            elif self.turn.conflicts == _MAX_CONFLICTS:
                # The platform is stuck in a reply that this side has no id to cancel by.
                self.turn.conflicts = 0
                self.session.end()
        elif self.session.request.take_answer(route, answer):
            self.session.answered(answer)
        else:
            return "unexpectedAnswer"
        return None

    def _take_news(self) -> str | None:
        event = self._message
        reason = self.session.take_event(event)
        if not reason and slot.holds(event.method, "sessionError"):
            self.turn.take_error(event)
        return reason

    def _take_action(self) -> str | None:
        if not self._actions:  # many boards never get one, and code takes heap
            from .actions import Actions

            self._actions = Actions(self._channel, self.handlers)
        return self._actions.receive(self._message)
