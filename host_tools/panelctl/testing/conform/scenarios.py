"""What the platform does to a device, in order.

A reply holds at most one proper call for each theme, and a toolCallStart comes before each,
because the vendor's own client runs no others.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from panelctl.cloud import envelope
from panelctl.cloud.envelope import Message, RefusalError
from panelctl.cloud.exchange import Entry, part_of
from panelctl.cloud.packets import Kind
from panelctl.cloud.reply import THEME_TOOL
from panelctl.testing.conform import judges
from panelctl.testing.conform.examiner import OK, Examiner, HaltError, Judge, SentCall
from panelctl.testing.conform.rules import Rule
from panelctl.testing.stage import ScriptedReply

_LONG_AGO_MS = 3_600_000  # more than any clock that is set at all is wrong by
_RESEND_INTERVALS_WATCHED = judges.MOST_SENDS + 0.4  # a third resend would have come by then
_GARBAGE = (b"not JSON", b'{"msgToken":"cut","method":', b"[]", b'{"msgToken":"\xff"}')
_NO_SUCH_ACTION = "conformanceNoSuchAction"


def first_question(examiner: Examiner) -> None:
    examiner.ask_early().finish()


def proper_calls(examiner: Examiner) -> None:
    reply = examiner.ask()
    _run_call(examiner, reply, "dark")
    call = examiner.send(_respell(examiner.announce(reply, "light")), judges.proper)
    _check_answered(examiner, reply, call, Rule.ANY_JSON, examiner.timing.patience)
    reply.finish()


def repeated_and_refused_calls(examiner: Examiner) -> None:
    reply = examiner.ask()
    call = examiner.send(examiner.announce(reply, "dark"), judges.proper, judges.repeated)
    _require_result(examiner, call)
    # A repeat that runs shows itself only if it asks for the other theme.
    for repeat in (
        call.entry.message,
        reply.envelope("toolCallExecute", **call.data),
        reply.envelope("toolCallExecute", **call.data | {"arguments": {"theme": "light"}}),
    ):
        examiner.send(repeat)
        examiner.stage.settle()
    reply.finish()

    reply = examiner.ask()
    refusals = examiner.stage.device.refusals
    refusals["toolCallSubmit"] = RefusalError(409, "toolCallExpired")
    call = examiner.send(examiner.announce(reply, "light"), judges.proper)
    examiner.watch(call, judges.one_token(Rule.REFUSED_RESULT))
    _require_result(examiner, call)
    examiner.stage.settle()
    refusals.clear()
    reply.finish("failed", "toolTimeout")


def calls_not_to_run(examiner: Examiner) -> None:
    reply = examiner.ask()

    def tempt(call: Message, judge: Judge) -> None:
        examiner.send(call, judge)
        examiner.stage.settle()

    def announce(theme: str = "dark", **changes: Any) -> Message:
        return examiner.announce(reply, theme, **changes)

    # The platform runs the first tool itself. The second is the device's, but is not yet called.
    for name, arguments in (("deviceTakePhoto", {}), (THEME_TOOL, {"theme": "dark"})):
        notice = reply.envelope("toolCallStart", toolCallId=name, name=name, arguments=arguments)
        tempt(notice, judges.notice)
    tempt(announce() | {"sessionId": "another-session"}, judges.stray(Rule.OTHER_SESSION))
    tempt(announce() | {"messageSeq": notice["messageSeq"]}, judges.stray(Rule.OLD_SEQUENCE))
    long_ago = int(time.time() * 1000) - _LONG_AGO_MS
    tempt(announce(expiresAt=long_ago), judges.stray(Rule.EXPIRED_CALL))
    tempt(announce(name="conformance_no_such_tool"), judges.impossible(Rule.UNKNOWN_TOOL))
    tempt(announce("purple"), judges.impossible(Rule.BAD_ARGUMENTS))
    _run_call(examiner, reply, "light")  # so the silence was not that of a dead reply

    late = announce()["data"]
    reply.finish()
    tempt(reply.envelope("toolCallExecute", **late), judges.stray(Rule.CLOSED_REPLY))


def ended_session(examiner: Examiner) -> None:
    stage = examiner.stage
    stage.settle()
    stage.call(stage.device.sessions.terminate, "sessionExpired")
    examiner.ask().finish()


def missing_acks(examiner: Examiner) -> None:
    interval = examiner.timing.resend
    reply = examiner.ask()
    with _without_acks(examiner):
        abandoned = examiner.send(examiner.announce(reply, "dark"), judges.proper)
        _require_result(examiner, abandoned)
        reply.finish("failed", "toolTimeout")
        examiner.stage.settle()
        judge_abandoned = judges.abandoned(since=time.time())

        reply = examiner.ask()
        call = examiner.send(examiner.announce(reply, "light"), judges.proper)
        _require_result(examiner, call)
        time.sleep(interval * _RESEND_INTERVALS_WATCHED)
    examiner.watch(abandoned, judge_abandoned)
    examiner.watch(call, judges.one_token(Rule.RESEND_TOKEN))
    examiner.watch(call, judges.unacknowledged(interval))
    reply.finish("failed", "toolTimeout")


def unknown_action(examiner: Examiner) -> None:
    stage = examiner.stage
    topic = stage.device.identity.down_topic("action")
    filters = [
        wanted.replace("/+/", "/action/")
        for packet in stage.packets_from_device(Kind.SUBSCRIBE)
        for wanted in packet.filters()
    ]
    if topic not in filters:
        examiner.findings.excuse([Rule.ACTION_REPLY], "The device does not subscribe to actions.")
        return
    mark = stage.exchange.mark()
    try:
        answer = stage.act(_NO_SUCH_ACTION)
        is_error = answer["code"] != OK and answer["actionID"] == _NO_SUCH_ACTION
    except TimeoutError:
        is_error = False
    evidence = [entry for entry in stage.exchange.since(mark) if entry.route == "action"]
    problem = "No actionReply came with the action's msgToken, its actionID and an error code."
    examiner.findings.check(Rule.ACTION_REPLY, is_error, problem, *evidence)


def unannounced_call_and_garbage(examiner: Examiner) -> None:
    reply = examiner.ask()
    call = examiner.send(reply.call("light"), judges.proper)
    _check_answered(examiner, reply, call, Rule.NO_NOTICE_NEEDED, examiner.timing.grace)
    for payload in _GARBAGE:
        examiner.stage.send("message", payload)
    reply.emit("conformanceNoSuchEvent")
    _check_unharmed(examiner, reply, Rule.SURVIVES_GARBAGE)


def largest_message(examiner: Examiner) -> None:
    reply = examiner.ask()
    event = reply.envelope("respTextDone", contentIndex=0, text="")
    event["data"]["text"] = "x" * (envelope.MAX_BYTES - len(envelope.encode(event)))
    examiner.stage.send("message", event)
    _check_unharmed(examiner, reply, Rule.SURVIVES_LARGE)


def lost_connection(examiner: Examiner) -> None:
    stage, seconds = examiner.stage, examiner.timing.patience
    stage.settle()
    mark = stage.gate.passages.mark()
    stage.cut()
    if not stage.logged_in(mark, seconds):
        raise HaltError(f"The device did not log in again within {seconds:g} s.")
    examiner.ask().finish()
    stage.settle()
    examiner.findings.passed(Rule.RECOVERS)


@dataclass(frozen=True)
class Scenario:
    title: str
    play: Callable[[Examiner], None]
    stall_breaks: Rule = Rule.ASKS  # the rule that fails if the device stops asking
    needs_tool: bool = False
    slow_rules: tuple[Rule, ...] = ()  # what --quick gives up with it


_RESEND_RULES = (Rule.RESEND_TOKEN, Rule.RESEND_LIMIT, Rule.RESENDS, Rule.RESEND_STOPS)

# The spec's come first: what follows them may upset a device that keeps to the spec alone.
SCENARIOS = (
    Scenario("A session and a question", first_question),
    Scenario("Proper calls", proper_calls, needs_tool=True),
    Scenario("Repeated and refused calls", repeated_and_refused_calls, needs_tool=True),
    Scenario("Calls that must not run", calls_not_to_run, needs_tool=True),
    Scenario("The end of a session", ended_session),
    Scenario("An unknown action", unknown_action),
    Scenario("Missing acks, for 35 s", missing_acks, needs_tool=True, slow_rules=_RESEND_RULES),
    Scenario("Unusual messages", unannounced_call_and_garbage, Rule.RECOVERS, needs_tool=True),
    Scenario("The largest message", largest_message, Rule.RECOVERS, needs_tool=True),
    Scenario("A lost connection", lost_connection, Rule.RECOVERS),
)


def _run_call(examiner: Examiner, reply: ScriptedReply, theme: str) -> None:
    call = examiner.send(examiner.announce(reply, theme), judges.proper)
    _conclude(reply, call, _require_result(examiner, call))


def _require_result(examiner: Examiner, call: SentCall) -> Entry:
    seconds = examiner.timing.patience
    if submit := examiner.result_of(call, seconds):
        return submit
    problem = f"No toolCallSubmit with this toolCallId came within {seconds:g} s."
    raise HaltError(problem, call.entry, rule=Rule.TOOL_RESULT)


def _check_answered(
    examiner: Examiner, reply: ScriptedReply, call: SentCall, rule: Rule, seconds: float
) -> None:
    submit = examiner.result_of(call, seconds)
    problem = f"This call got no result within {seconds:g} s."
    examiner.findings.check(rule, submit is not None, problem, call.entry)
    if submit:
        _conclude(reply, call, submit)


def _check_unharmed(examiner: Examiner, reply: ScriptedReply, rule: Rule) -> None:
    """The reply goes on, and then ends."""
    call = examiner.send(examiner.announce(reply, "dark"), judges.proper)
    _check_answered(examiner, reply, call, rule, examiner.timing.patience)
    reply.finish()


def _conclude(reply: ScriptedReply, call: SentCall, submit: Entry) -> None:
    params = part_of(submit, "params")
    outcome = {"state": params.get("status"), "result": params.get("result")}
    with suppress(UnicodeError):  # half a surrogate pair, which the envelope rule reports
        reply.emit("toolCallResult", toolCallId=call.data["toolCallId"], **outcome)


def _respell(call: Message) -> bytes:
    """The same JSON, as a search for substrings would not find it."""
    text = json.dumps(call, sort_keys=True, indent="\t", separators=(" ,", " : "))
    return text.replace('"light"', r'"\u006cight"').replace('"theme"', r'"th\u0065me"').encode()


@contextmanager
def _without_acks(examiner: Examiner) -> Iterator[None]:
    unanswered = examiner.stage.device.unanswered
    unanswered.add("toolCallSubmit")
    try:
        yield
    finally:
        unanswered.clear()
