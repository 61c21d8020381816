"""Tells people what happens: on the screen in plain words, and on the console as events."""

from micropython import const

from .wire import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .console import Console
    from .display.foreign import ForeignScreen
    from .display.screen import Screen
    from .protocol.envelope import Envelope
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
        self.reply_ended = False
        self._console = console
        self._screen = screen
        self._emoji = bytearray(_FACE_SIZE)
        self._drops_to_print = _DROPS_PRINTED_AT_ONCE

    def tick(self) -> None:
        self._drops_to_print = min(self._drops_to_print + 1, _DROPS_PRINTED_AT_ONCE)

    def enter(self, state: str) -> None:
        """A problem stays on show through the retries, until the agent is ready again."""
        if state == self.state:
            return
        if state == "ready" and self.problem:
            self.step = self.problem = None
            self._screen.show_card("", False)
        self.state = state
        self._screen.show_state(_HEADERS[state])
        self._console.event("state").put("state", state).send()

    def failed(self, step: str, problem: str) -> None:
        self.step, self.problem = step, problem
        self._screen.show_card(problem, True)
        self._console.event("problem").put("step", step).put("message", problem).send()

    def asked(self, text: str) -> None:
        self._screen.show_card(text, False)
        self._console.event("asked").send()

    def text(self, message: Envelope, complete: bool) -> None:
        segment = slot.number(message.content_index)
        self._screen.show_reply(segment, message.text, complete)
        event = self._console.event("text" if complete else "delta").put("index", segment)
        event.put("text", message.text).put("cut", slot.was_cut(message.text)).send()

    def emotion(self, message: Envelope) -> None:
        slot.transfer(self._emoji, 0, message.emoji, slot.CONTENT, slot.CONTENT + _FACE_SIZE)
        is_one = slot.length(message.emoji) == _FACE_SIZE and not slot.was_cut(message.emoji)
        if is_one and self._emoji in _FACES:
            self._screen.show_face(message.emoji)
            self._console.event("emotion").put("emoji", message.emoji).send()
        else:
            self.dropped("unknownEmoji")

    def media(self, message: Envelope) -> None:
        self._screen.show_note("Attached: ", message.media_type)
        event = self._console.event("media").put("type", message.media_type)
        event.put("description", message.text).send()

    def tool_notice(self, message: Envelope, finished: bool) -> None:
        if finished:
            self._screen.show_note("Tool: ", message.state)
        else:
            self._screen.show_note("Running ", message.name)
        event = self._console.event("tool_notice").put("id", message.call_id)
        event.put("name", message.name).put(
            "state", message.state if finished else "started"
        ).send()

    def tool_finished(self, message: Envelope, status: str) -> None:
        event = self._console.event("tool").put("id", message.call_id).put("name", message.name)
        event.put("status", status).put("theme", self._screen.theme)
        event.put("proof", self._screen.proof).send()

    def reply_finished(self, status: Slot | str, reason: Slot | str | None) -> None:
        self.reply_ended = True
        if isinstance(status, str) or slot.holds(status, "failed"):
            self._screen.show_note("No reply. Ask again.", None)
        elif slot.holds(status, "cancelled"):
            self._screen.show_note("Cancelled", None)
        self._console.event("reply").put("status", status).put("reason", reason).send()

    def action_finished(self, name: Slot, code: int) -> None:
        self._console.event("action").put("name", name).put("code", code).send()

    def refused(self, method: str, message: Envelope) -> None:
        event = self._console.event("refused").put("method", method)
        event.put("code", slot.number(message.code)).put("reason", message.reason).send()

    def dropped(self, reason: str) -> None:
        self.drops += 1
        if self._drops_to_print:
            self._drops_to_print -= 1
            self._console.event("dropped").put("reason", reason).send()

    def raised(self, name: Slot, error: Exception) -> None:
        self._console.error("%s raised %r" % (slot.text(name), error))
