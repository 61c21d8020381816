"""What a device should live through: odd messages, the largest one, a lost connection."""

from panelctl.cloud import envelope
from panelctl.testing.conform import judges
from panelctl.testing.conform.examiner import Examiner, HaltError
from panelctl.testing.conform.rules import Rule
from panelctl.testing.conform.scenarios import thing_model
from panelctl.testing.conform.scenarios.calls import check_answered
from panelctl.testing.stage import ScriptedReply

_GARBAGE = (b"not JSON", b'{"msgToken":"cut","method":', b"[]", b'{"msgToken":"\xff"}')


def unusual_messages(examiner: Examiner) -> None:
    reply = examiner.ask()
    call = examiner.send(reply.call("light"), judges.must_run)
    check_answered(examiner, reply, call, Rule.NO_NOTICE_NEEDED, examiner.timing.grace)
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
    packets, messages = stage.gate.passages.mark(), stage.exchange.mark()
    stage.cut()
    if not stage.logged_in(packets, seconds):
        raise HaltError(f"The device did not log in again within {seconds:g} s.")
    examiner.ask().finish()
    stage.settle()
    examiner.findings.passed(Rule.RECOVERS)
    thing_model.login_reports(examiner, messages)


def _check_unharmed(examiner: Examiner, reply: ScriptedReply, rule: Rule) -> None:
    """The reply goes on, and then ends."""
    call = examiner.send(examiner.announce(reply, "dark"), judges.must_run)
    check_answered(examiner, reply, call, rule, examiner.timing.patience)
    reply.finish()
