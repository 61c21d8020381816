"""What the submits of one call say about the rules."""

from panelctl.cloud.exchange import Entry, part_of
from panelctl.testing.conform.examiner import Judge, SentCall
from panelctl.testing.conform.findings import Findings
from panelctl.testing.conform.rules import Rule

MOST_SENDS = 3

_REASONS = {"failed": "executionFailed", "unknown": "outcomeUnknown"}
_EARLIEST_SHARE = 0.9  # of a resend interval; a device's timer may run a little fast


def must_run(findings: Findings, call: SentCall, submits: list[Entry]) -> None:
    """For a call that the device ought to run."""
    if not submits:
        return
    evidence, params = (call.entry, submits[0]), part_of(submits[0], "params")
    succeeded = params.get("status") == "succeeded"
    findings.check(Rule.TOOL_SUCCEEDS, succeeded, "The call did not succeed.", *evidence)
    if succeeded:
        is_true = params.get("result") == call.data["arguments"]
        findings.check(Rule.TRUE_THEME, is_true, "The result is not what was asked.", *evidence)
    for submit in submits:
        _check_form(findings, call, submit)


def must_ignore(rule: Rule) -> Judge:
    """For a call that is not the device's to answer."""

    def judge(findings: Findings, call: SentCall, submits: list[Entry]) -> None:
        _check_not_run(findings, rule, call, submits)
        failures = [submit for submit in submits if _status(submit) == "failed"]
        problem = "The device submitted a failure."
        findings.check(Rule.STAYS_SILENT, not failures, problem, call.entry, *failures[:1])

    return judge


def must_refuse(rule: Rule) -> Judge:
    """For a call that is rightly addressed, but asks what the device cannot do."""

    def judge(findings: Findings, call: SentCall, submits: list[Entry]) -> None:
        _check_not_run(findings, rule, call, submits)
        findings.check(Rule.REPORTS_FAILURE, bool(submits), "No result came.", call.entry)
        for submit in submits:
            _check_form(findings, call, submit)

    return judge


def only_a_notice(findings: Findings, call: SentCall, submits: list[Entry]) -> None:
    problem = "The device answered a notice."
    findings.check(Rule.NOTICE_ONLY, not submits, problem, call.entry, *submits[:1])


def one_result(findings: Findings, _: SentCall, submits: list[Entry]) -> None:
    outcomes = [(_status(submit), part_of(submit, "params").get("result")) for submit in submits]
    for submit, outcome in zip(submits, outcomes, strict=True):
        problem = "One call got two different results."
        findings.check(Rule.ONE_RESULT, outcome == outcomes[0], problem, submits[0], submit)


def one_token(rule: Rule) -> Judge:
    def judge(findings: Findings, _: SentCall, submits: list[Entry]) -> None:
        for submit in submits:
            is_same = submit.message.get("msgToken") == submits[0].message.get("msgToken")
            problem = "The result came again under a new msgToken."
            findings.check(rule, is_same, problem, submits[0], submit)

    return judge


def resent_on_time(interval: float) -> Judge:
    def judge(findings: Findings, call: SentCall, submits: list[Entry]) -> None:
        count = f"Times the result was sent: {len(submits)}."
        findings.check(Rule.RESENDS, len(submits) >= MOST_SENDS, count, *submits[-1:])
        for number, submit in enumerate(submits):
            # Counted from the call, so that a first submit that was slow to arrive does no harm.
            elapsed = submit.time - call.entry.time
            is_due = elapsed >= number * interval * _EARLIEST_SHARE
            early = f"Resend {number} came {elapsed:.1f} s after the call."
            findings.check(Rule.RESEND_LIMIT, is_due, early, submit)
            findings.check(Rule.RESEND_LIMIT, number < MOST_SENDS, count, submit)

    return judge


def not_resent(since: float) -> Judge:
    """For a result with no ack, whose reply the device knew to be over at this time."""

    def judge(findings: Findings, _: SentCall, submits: list[Entry]) -> None:
        late = [submit for submit in submits if submit.time > since]
        findings.check(Rule.RESEND_STOPS, not late, "The result came after respDone.", *late[:1])

    return judge


def _status(submit: Entry) -> object:
    return part_of(submit, "params").get("status")


def _check_not_run(findings: Findings, rule: Rule, call: SentCall, submits: list[Entry]) -> None:
    """Only `failed` says that nothing was changed."""
    runs = [submit for submit in submits if _status(submit) != "failed"]
    findings.check(rule, not runs, "The result says that the call ran.", call.entry, *runs[:1])


def _check_form(findings: Findings, call: SentCall, submit: Entry) -> None:
    params = part_of(submit, "params")
    wrong = [key for key in ("respId", "executionToken") if params.get(key) != call.data[key]]
    if submit.message.get("sessionId") != call.entry.message["sessionId"]:
        wrong.append("sessionId")
    problem = f"These differ from the call's: {', '.join(wrong)}."
    findings.check(Rule.TOOL_RESULT, not wrong, problem, call.entry, submit)
    if reason := _REASONS.get(str(_status(submit))):
        is_usual = params.get("result") == {"reason": reason}
        findings.check(Rule.RESULT_REASONS, is_usual, f"The reason is not {reason}.", submit)
