"""Runs the tool calls of an open reply, each at most once, and reports what happened."""

import json
from time import ticks_add, ticks_diff

import micropython
from micropython import const

from .. import reasons
from ..outcome import FAILED, SUCCEEDED, UNKNOWN
from ..paging import rarely
from ..wire import slot
from .capabilities import Arguments
from .ledger import CAPACITY, Ledger
from .limits import ID_SIZE
from .request import Request
from .routes import MESSAGE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from ..wire.writer import Writer
    from .capabilities import Capabilities
    from .clock import WallClock
    from .ports import Message
    from .sender import Sender

    Result = bytes | tuple[str, str]  # JSON, or else an outcome and its reason

_FAILED_RESULT = const(b'{"reason":"executionFailed"}')
_UNKNOWN_RESULT = const(b'{"reason":"outcomeUnknown"}')
_TOKEN_LIFE_MS = const(60_000)
_SUBMITS_KEPT = const(4)  # for resending; if all await an ack, a new one displaces one of them


class Submit(Request):
    """A toolCallSubmit, kept as its fields so that it takes no new memory."""

    def __init__(self, sender: Sender, reply_id: Slot) -> None:
        super().__init__(sender, MESSAGE)
        self.call_id = slot.new(ID_SIZE)
        self.execution_token = slot.new(ID_SIZE)
        self.status = FAILED
        self.expires = 0
        self._reply_id = reply_id

    def report_result(self, result: "Result", now: int) -> str | None:
        """Returns the reason, unless it is a success."""
        self.status, reason = SUCCEEDED, None
        if not isinstance(result, bytes):
            self.status, reason = result
            result = _FAILED_RESULT if self.status == FAILED else _UNKNOWN_RESULT
        self.start("toolCallSubmit", result, now)
        return reason

    def _finish(self, writer: Writer) -> None:
        writer.raw('{"respId":').value(self._reply_id).put("toolCallId", self.call_id)
        writer.put("executionToken", self.execution_token).put("status", self.status)
        self._sender.send(writer.raw(',"result":').raw(self._params).raw("}"))


class Calls:
    def __init__(
        self, sender: Sender, capabilities: Capabilities, clock: WallClock, message: Message
    ) -> None:
        self.runs = 0
        self.reply_id = slot.new(ID_SIZE)
        self.ledger = Ledger()
        self._capabilities = capabilities
        self._clock = clock
        self._arguments = Arguments(message.details)
        self._sender = sender
        self._submits: list[Submit] = []
        self._calls_in_reply = 0

    @rarely
    def begin(self, reply_id: Slot) -> None:
        """Makes room for a reply's results now, so that its calls need none."""
        slot.copy(self.reply_id, reply_id)
        self._submits = [Submit(self._sender, self.reply_id) for _ in range(_SUBMITS_KEPT)]

    def take_call(self, call: Message, now: int) -> str | None:
        """Answers a toolCallExecute of the open reply, or returns why it gets no answer."""
        if not (
            slot.length(call.call_id)
            and slot.length(call.execution_token)
            and slot.present(call.expires_at)
            and slot.holds(call.is_frontend, "true")
        ):
            return reasons.MALFORMED
        if self.ledger.has_seen(call.call_id):
            return reasons.DUPLICATE_CALL
        self.spend(call.call_id)  # even if it has expired, or a repeat could bring a later deadline
        life_ms = self._clock.until(call.expires_at, _TOKEN_LIFE_MS, now)
        if life_ms <= 0:
            return reasons.EXPIRED

        self._answer(call, ticks_add(now, life_ms), now)
        return None

    def _answer(self, call: Message, expires: int, now: int) -> None:
        submit = self._spare_submit()
        submit.expires = expires
        slot.copy(submit.call_id, call.call_id)
        slot.copy(submit.execution_token, call.execution_token)
        reason = submit.report_result(self._run(call), now)
        self._sender.listener.tool_finished(call, submit.status, reason)

    def spend(self, call_id: Slot) -> None:
        """From now on, no call with this id runs."""
        if not self.ledger.has_seen(call_id):
            self._calls_in_reply += 1
            if self._calls_in_reply <= CAPACITY:
                self.ledger.note_call(call_id)

    @rarely
    def abandon(self) -> None:
        """The reply is over or cancelled, so no result of it is sent again."""
        self._calls_in_reply = 0
        self._submits = []

    def answered(self, route: int, answer: Message) -> Submit | None:
        for index in range(len(self._submits)):  # an iterator would push this frame onto the heap
            if self._submits[index].is_answered_by(route, answer):
                return self._submits[index]
        return None

    def tick(self, now: int) -> None:
        for submit in self._submits:
            if ticks_diff(now, submit.expires) >= 0:
                submit.settle()
            submit.tick(now)

    def _spare_submit(self) -> Submit:
        for submit in self._submits:
            if not submit.sends:
                return submit
        return self._submits[self._calls_in_reply % _SUBMITS_KEPT]

    @micropython.native  # as bytecode, a frame with this try block comes from the heap
    def _run(self, call: Message) -> "Result":
        runs_before = self.runs
        try:
            return self._start(call)
        except Exception as error:
            return self._raised(call, error, runs_before)

    @rarely
    def _raised(self, call: Message, error: Exception, runs_before: int) -> "Result":
        self._sender.listener.raised(slot.text(call.name), error)
        return FAILED if self.runs == runs_before else UNKNOWN, reasons.RAISED

    def _start(self, call: Message) -> "Result":
        if self._calls_in_reply > CAPACITY:  # it cannot be remembered, so its repeat would run too
            return FAILED, reasons.TOO_MANY_CALLS
        tool = self._capabilities.find_tool(call.name)
        if not tool or not slot.holds(call.interaction_type, "action"):
            return FAILED, reasons.UNKNOWN_TOOL
        _, run, read, _ = tool
        arguments = read(self._arguments) if slot.is_whole(call.details) else None
        if arguments is None:
            return FAILED, reasons.BAD_ARGUMENTS
        self.runs += 1
        return _as_result(run(arguments))


def _as_result(returned: object) -> "Result":
    if isinstance(returned, bytes):
        return returned
    if isinstance(returned, dict):
        return json.dumps(returned).encode()
    if returned == FAILED:
        return FAILED, reasons.AS_RETURNED
    if returned == UNKNOWN:
        return UNKNOWN, reasons.AS_RETURNED
    if isinstance(returned, tuple) and len(returned) == 2 and returned[0] in (FAILED, UNKNOWN):
        return returned
    raise TypeError("a tool must return a dict, FAILED or UNKNOWN")
