"""Each defect of a device fails its own rule, and no other."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from panelctl.device import config
from panelctl.testing.conform import report, suite
from panelctl.testing.conform.findings import Verdict
from panelctl.testing.conform.rules import Rule
from panelctl.testing.conform.timing import Timing
from support.device_file import reserved_port
from support.reference_device import Defect, ReferenceDevice

# The reference device works in order of arrival, so it needs no quiet.
BRISK = Timing(quiet=0, hold=0, resend=1)
# Limits are short only where one has to run out, so that a busy machine does little harm.
SHOWN_BY_SILENCE = {
    *(Defect.NEVER_ASKS, Defect.NEVER_SUBMITS, Defect.KEEPS_ENDED_SESSION, Defect.STAYS_OFFLINE),
    *(Defect.SEARCHES_FOR_SUBSTRINGS, Defect.CHOKES_ON_GARBAGE, Defect.HAS_SMALL_BUFFER),
    *(Defect.NEEDS_NOTICE, Defect.DROPS_EARLY_PROMPT),
}
SHOWN_BY_HOLDING = {Defect.CREATES_AT_ONCE, Defect.ASKS_AT_ONCE, Defect.DROPS_EARLY_PROMPT}
RESEND_RULES = {Rule.RESEND_TOKEN, Rule.RESEND_LIMIT, Rule.RESENDS, Rule.RESEND_STOPS}

BROKEN_RULES = {
    Defect.SIGNS_WRONGLY: Rule.LOGIN,
    Defect.SUBSCRIBES_TO_ALL: Rule.OWN_TOPICS,
    Defect.ADDS_TIMESTAMP: Rule.ENVELOPE,
    Defect.OMITS_MODALITIES: Rule.REQUEST_FIELDS,
    Defect.KEEPS_SUBMIT_TOKEN: Rule.UNIQUE_TOKENS,
    Defect.KEEPS_INPUT_ID: Rule.UNIQUE_INPUTS,
    Defect.ACKS_EVENTS: Rule.NO_ACKS,
    Defect.CREATES_AT_ONCE: Rule.REPORT_FIRST,
    Defect.ASKS_AT_ONCE: Rule.ESTABLISHED_FIRST,
    Defect.NEVER_ASKS: Rule.ASKS,
    Defect.KEEPS_ENDED_SESSION: Rule.ENDED_SESSION,
    Defect.NEVER_SUBMITS: Rule.TOOL_RESULT,
    Defect.SWAPS_IDS: Rule.TOOL_RESULT,
    Defect.REPORTS_OTHER_THEME: Rule.TRUE_THEME,
    Defect.SEARCHES_FOR_SUBSTRINGS: Rule.ANY_JSON,
    Defect.RUNS_REPEATS: Rule.ONE_RESULT,
    Defect.RETRIES_REFUSED_RESULT: Rule.REFUSED_RESULT,
    Defect.ANSWERS_BACKEND_TOOLS: Rule.NOTICE_ONLY,
    Defect.IGNORES_SESSION_ID: Rule.OTHER_SESSION,
    Defect.IGNORES_EXPIRY: Rule.EXPIRED_CALL,
    Defect.IGNORES_REPLY_END: Rule.CLOSED_REPLY,
    Defect.RUNS_ANY_TOOL: Rule.UNKNOWN_TOOL,
    Defect.TAKES_ANY_THEME: Rule.BAD_ARGUMENTS,
    Defect.RESENDS_UNDER_NEW_TOKEN: Rule.RESEND_TOKEN,
    Defect.RESENDS_EARLY: Rule.RESEND_LIMIT,
    Defect.RESENDS_FOR_EVER: Rule.RESEND_LIMIT,
    Defect.USES_QOS_0: Rule.QOS,
    Defect.HAS_BROKEN_PANEL: Rule.TOOL_SUCCEEDS,
    Defect.WORDS_OWN_REASON: Rule.RESULT_REASONS,
    Defect.NEEDS_NOTICE: Rule.NO_NOTICE_NEEDED,
    Defect.IGNORES_SEQUENCE: Rule.OLD_SEQUENCE,
    Defect.ANSWERS_STRAYS: Rule.STAYS_SILENT,
    Defect.HIDES_FAILURES: Rule.REPORTS_FAILURE,
    Defect.NEVER_RESENDS: Rule.RESENDS,
    Defect.RESENDS_AFTER_REPLY: Rule.RESEND_STOPS,
    Defect.ACCEPTS_ANY_ACTION: Rule.ACTION_REPLY,
    Defect.CHOKES_ON_GARBAGE: Rule.SURVIVES_GARBAGE,
    Defect.HAS_SMALL_BUFFER: Rule.SURVIVES_LARGE,
    Defect.STAYS_OFFLINE: Rule.RECOVERS,
}


@pytest.fixture
def settings():
    with reserved_port() as port:
        yield config.for_loopback(port)


def examine(settings, *defects, quick=True):
    timing = replace(BRISK, hold=1) if SHOWN_BY_HOLDING.intersection(defects) else BRISK
    if SHOWN_BY_SILENCE.intersection(defects):
        timing = replace(timing, patience=2, grace=1.5)
    with ReferenceDevice(settings, defects, Timing.resend if quick else timing.resend) as device:
        return suite.run(settings, device, timing, quick=quick)


def rules_with(verdict, results):
    return {result.rule for result in results if result.verdict is verdict}


def failure_of(results):
    (failure,) = (result for result in results if result.verdict is Verdict.FAIL)
    return failure


def test_every_rule_has_a_defect_that_breaks_it():
    assert set(BROKEN_RULES.values()) == set(Rule)


def test_a_sound_device_passes_every_rule(settings):
    results = examine(settings, quick=False)
    assert [result for result in results if result.verdict is not Verdict.PASS] == []


@pytest.mark.parametrize("defect", BROKEN_RULES, ids=lambda defect: defect.name.lower())
def test_a_defect_fails_its_rule_alone(settings, defect):
    rule = BROKEN_RULES[defect]
    results = examine(settings, defect, quick=rule not in RESEND_RULES)
    assert rules_with(Verdict.FAIL, results) == {rule}


def test_the_habits_of_the_vendors_client_break_no_rule_of_the_spec(settings):
    habits = (Defect.NEEDS_NOTICE, Defect.HIDES_FAILURES, Defect.RUNS_EACH_THEME_ONCE)
    results = examine(settings, *habits, Defect.OPENS_SESSION_ON_DEMAND)
    assert rules_with(Verdict.FAIL, results) == {Rule.NO_NOTICE_NEEDED, Rule.REPORTS_FAILURE}
    assert rules_with(Verdict.SKIP, results) == {*RESEND_RULES, Rule.RESULT_REASONS}


def test_a_device_that_drops_an_early_prompt_is_prompted_again(settings):
    results = examine(settings, Defect.DROPS_EARLY_PROMPT)
    assert rules_with(Verdict.PASS, results) == set(Rule) - RESEND_RULES


def test_a_device_without_the_tool_is_not_passed_on_it(settings):
    results = {result.rule: result for result in examine(settings, Defect.DECLARES_NO_TOOL)}
    assert not rules_with(Verdict.FAIL, results.values())
    assert results[Rule.ENDED_SESSION].verdict is Verdict.PASS
    assert results[Rule.EXPIRED_CALL].verdict is Verdict.SKIP
    assert "does not declare set_local_display_theme" in results[Rule.EXPIRED_CALL].reason


def test_a_refused_login_passes_nothing(settings):
    results = examine(settings, Defect.SIGNS_WRONGLY)
    assert "signature does not match" in failure_of(results).reason
    assert rules_with(Verdict.SKIP, results) == set(Rule) - {Rule.LOGIN}


def test_an_execution_token_is_hidden_under_any_key(settings):
    call, submit = failure_of(examine(settings, Defect.SWAPS_IDS)).messages
    assert call.startswith("platform on message:")
    assert '"executionToken": "(hidden)"' in call
    assert '"respId": "(hidden)"' in submit


def test_what_a_device_sends_stays_text_without_secrets(settings, capsys):
    results = examine(settings, Defect.LEAKS_SECRETS)
    report.print_text(results)
    failure = ElementTree.fromstring(report.junit(results, strict=False)).find(".//failure")
    for text in (capsys.readouterr().out, failure.get("message") + failure.text):
        assert "[2J\ufffd<&(hidden)" in text
        for unwanted in ("\x1b", settings.device_secret, settings.wifi.password):
            assert unwanted not in text
