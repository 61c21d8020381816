"""Tells people what happens: on the screen in plain words, and on the console as events."""

from micropython import const

from . import reasons
from .paging import rarely
from .wire import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .console import Console
    from .display.foreign import ForeignScreen
    from .display.screen import Screen
    from .protocol.ports import Message
    from .wire.slot import Slot

_HEADERS = {
    "joining": "○ Joining Wi-Fi",
    "connecting": "○ Connecting",
    "opening": "○ Starting a chat",
    "ready": "● Ready",
    "busy": "◎ Replying",
}
_FACES = "😶🙂😊😆😂😔😠😭😍😳😲😱🤔😉😎😌🤤😘😏😴😜🙄".encode()
_FACE_SIZE = const(4)
_DROPS_PRINTED_AT_ONCE = const(20)  # then one a tick: printing blocks, and a flood must not


class Presenter:
    """The protocol's listener."""

    def __init__(self, console: Console, screen: Screen | ForeignScreen) -> None:
        self.state = ""
        self.step: str | None = None
        self.problem: str | None = None
        self.drops = 0
        self._is_held = False
        self.console = console
        self.screen = screen
        self._emoji = bytearray(_FACE_SIZE)
        self._drops_to_print = _DROPS_PRINTED_AT_ONCE

    def hold(self) -> None:
        """Puts off drawing until the tick after the next."""
        self._is_held = True

    def tick(self, now: int) -> None:
        if not self._is_held:
            self.screen.tick(now)
        self._is_held = False
        self._drops_to_print = min(self._drops_to_print + 1, _DROPS_PRINTED_AT_ONCE)

    def enter(self, state: str) -> None:
        """A problem stays on show through the retries, until the agent is ready again."""
        if state == self.state:
            return
        if state == "ready" and self.problem:
            self.step = self.problem = None
            self.screen.show_card("", False)
        self.state = state
        self.screen.show_state(_HEADERS[state])
        self.console.event("state").put("state", state).send()

    @rarely
    def failed(self, problem: int, detail: object) -> None:
        from .problem_words import describe

        self.step, self.problem = describe(problem, detail)
        self.screen.show_card(self.problem, True)
        self.console.event("problem").put("step", self.step).put("message", self.problem).send()

    @rarely
    def waiting(self, text: str) -> None:
        self.console.event("waiting").put("text", text).send()

    def accepted(self) -> None:
        self.console.event("accepted").send()

    @rarely
    def cancelling(self) -> None:
        self.console.event("cancelling").send()

    @rarely
    def asked(self, text: str) -> None:
        self.screen.show_card(text, False)
        self.console.event("asked").put("text", text).send()

    def text(self, message: Message, complete: bool) -> None:
        segment = slot.number(message.content_index)
        self.screen.show_reply(segment, message.text, complete)
        event = self.console.event("text" if complete else "delta").put("index", segment)
        event.put("text", message.text).put("cut", slot.was_cut(message.text)).send()

    def emotion(self, message: Message) -> None:
        slot.transfer(self._emoji, 0, message.emoji, slot.CONTENT, slot.CONTENT + _FACE_SIZE)
        is_one = slot.length(message.emoji) == _FACE_SIZE and not slot.was_cut(message.emoji)
        if is_one and self._emoji in _FACES:
            self.screen.show_face(message.emoji)
            self.console.event("emotion").put("emoji", message.emoji).send()
        else:
            self.dropped(reasons.UNKNOWN_EMOJI)

    @rarely
    def media(self, message: Message) -> None:
        self.screen.show_note("Attached: ", message.media_type)
        event = self.console.event("media").put("type", message.media_type)
        event.put("description", message.text).send()

    def tool_notice(self, message: Message, finished: bool) -> None:
        if finished:
            self.screen.show_note("Tool: ", message.state)
        else:
            self.screen.show_note("Running ", message.name)
        event = self.console.event("tool_notice").put("id", message.call_id)
        event.put("name", message.name).put(
            "state", message.state if finished else "started"
        ).send()

    def tool_finished(self, message: Message, status: str, reason: str | None) -> None:
        event = self.console.event("tool").put("id", message.call_id).put("name", message.name)
        event.put("status", status).put("theme", self.screen.theme)
        event.put("proof", self.screen.proof).put("reason", reason).send()

    @rarely
    def reply_finished(self, status: Slot | str, reason: Slot | str | None) -> None:
        if isinstance(status, str) or slot.holds(status, "failed"):
            self.screen.show_note("No reply. Ask again.", None)
        elif slot.holds(status, "cancelled"):
            self.screen.show_note("Cancelled", None)
        self.console.event("reply").put("status", status).put("reason", reason).send()

    @rarely
    def action_finished(self, name: str, code: int) -> None:
        self.console.event("action").put("name", name).put("code", code).send()

    @rarely
    def refused(self, method: str, message: Message) -> None:
        event = self.console.event("refused").put("method", method)
        event.put("code", slot.number(message.code)).put("reason", message.reason).send()

    def dropped(self, reason: str) -> None:
        self.drops += 1
        if self._drops_to_print:
            self._drops_to_print -= 1
            self.console.event("dropped").put("reason", reason).send()

    @rarely
    def raised(self, name: str, error: Exception) -> None:
        self.console.error("%s raised %r" % (name, error))
