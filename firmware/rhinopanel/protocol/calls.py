"""Runs the tool calls of an open reply, each at most once, and reports what happened."""

import json
from time import ticks_add, ticks_diff

import micropython
from micropython import const

from ..outcome import FAILED, SUCCEEDED, UNKNOWN
from ..wire import slot
from .channel import MESSAGE
from .envelope import ID_SIZE
from .ledger import CAPACITY
from .request import Request
from .tools import Arguments

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from ..wire.writer import Writer
    from .channel import Channel
    from .clock import WallClock
    from .envelope import Envelope
    from .tools import Tools

_TOKEN_LIFE_MS = const(60_000)
_SUBMITS_KEPT = const(4)  # for resending; if all await an ack, a new one displaces one of them


class Submit(Request):
    """A toolCallSubmit, kept as its fields so that it takes no new memory."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel, MESSAGE)
        self.reply_id: Slot = self._token  # the turn's own slot, from the first call on
        self.call_id = slot.new(ID_SIZE)
        self.execution_token = slot.new(ID_SIZE)
        self.status = FAILED
        self.expires = 0

    def _write_params(self, writer: Writer) -> None:
        writer.raw('{"respId":').string(self.reply_id)
        writer.raw(',"toolCallId":').string(self.call_id)
        writer.raw(',"executionToken":').string(self.execution_token)
        writer.raw(',"status":').string(self.status)
        writer.raw(',"result":').raw(self._params).raw("}")


class Calls:
    def __init__(self, channel: Channel, tools: Tools, clock: WallClock, message: Envelope) -> None:
        self.runs = 0
        self._channel = channel
        self._tools = tools
        self._clock = clock
        self._arguments = Arguments(message)
        self._submits = [Submit(channel) for _ in range(_SUBMITS_KEPT)]
        self._calls_in_reply = 0

    def execute(self, call: Envelope, reply_id: Slot) -> str | None:
        """Answers a toolCallExecute of the open reply, or returns why it gets no answer."""
        if not (
            slot.length(call.call_id)
            and slot.length(call.execution_token)
            and slot.present(call.expires_at)
            and slot.holds(call.is_frontend, "true")
        ):
            return "malformed"
        if not self.claim(call):  # even if it has expired, or a repeat could bring a later deadline
            return "duplicateCall"
        life_ms = self._clock.until(call.expires_at, _TOKEN_LIFE_MS)
        if life_ms <= 0:
            return "expired"

        submit = self._spare_submit()
        submit.reply_id = reply_id
        submit.expires = ticks_add(self._channel.now, life_ms)
        slot.copy(submit.call_id, call.call_id)
        slot.copy(submit.execution_token, call.execution_token)
        # A call that cannot be remembered cannot be run: its repeat would run too.
        self._report(submit, self._run(call) if self._calls_in_reply <= CAPACITY else FAILED)
        self._channel.listener.tool_finished(call, submit.status)
        return None

    def claim(self, call: Envelope) -> bool:
        """Whether the call's id is new. From now on it is not."""
        is_new = self._tools.ledger.is_new(call.call_id, self._calls_in_reply < CAPACITY)
        self._calls_in_reply += is_new
        return is_new

    def abandon(self) -> None:
        """The reply is over or cancelled, so no result of it is sent again."""
        self._calls_in_reply = 0
        for submit in self._submits:
            submit.settle()

    def take_answer(self, route: int, answer: Envelope) -> bool:
        """Whatever the answer says, the call is over: nothing is run or sent again."""
        for index in range(_SUBMITS_KEPT):  # an iterator would push this frame onto the heap
            if self._submits[index].take_answer(route, answer):
                return True
        return False

    def tick(self) -> None:
        for submit in self._submits:
            if ticks_diff(self._channel.now, submit.expires) >= 0:
                submit.settle()
            submit.tick()

    def _spare_submit(self) -> Submit:
        for submit in self._submits:
            if not submit.sends:
                return submit
        return self._submits[self._calls_in_reply % _SUBMITS_KEPT]

    @micropython.native  # as bytecode, a frame with this try block comes from the heap
    def _run(self, call: Envelope) -> bytes | str:
        """The result as JSON, or FAILED or UNKNOWN."""
        runs_before = self.runs
        try:
            return self._start(call)
        except Exception as error:
            self._channel.listener.raised(call.name, error)
            return FAILED if self.runs == runs_before else UNKNOWN

    def _start(self, call: Envelope) -> bytes | str:
        tool = self._tools.find(call.name)
        if not tool or not slot.holds(call.interaction_type, "action"):
            return FAILED
        if not slot.present(call.details) or slot.was_cut(call.details):
            return FAILED
        _, run, read, _ = tool
        arguments = read(self._arguments)
        if arguments is None:
            return FAILED
        self.runs += 1
        return _as_result(run(arguments))

    def _report(self, submit: Submit, result: bytes | str) -> None:
        if isinstance(result, bytes):
            submit.status = SUCCEEDED
        elif result == FAILED:
            submit.status = FAILED
            result = b'{"reason":"executionFailed"}'
        else:
            submit.status = UNKNOWN
            result = b'{"reason":"outcomeUnknown"}'
        submit.start("toolCallSubmit", result)


def _as_result(returned: object) -> bytes | str:
    if isinstance(returned, dict):
        return json.dumps(returned).encode()
    if isinstance(returned, bytes) or returned is FAILED or returned is UNKNOWN:
        return returned
    raise TypeError("a tool must return a dict, FAILED or UNKNOWN")
