"""A run's results, for people and for CI. `counted` are the suites that decide the outcome."""

import re
from collections import Counter
from collections.abc import Collection
from xml.etree import ElementTree

from panelctl import terminal
from panelctl.testing.conform.findings import Result, Verdict
from panelctl.testing.conform.rules import UNSEEN, Rule, Suite

_HEADINGS = {
    Suite.SPEC: "Rules of the spec",
    Suite.THING: "Rules of the thing model",
    Suite.PROJECT: "Choices of this project, which the spec does not demand",
}
_UNSEEN_HEADING = "Not visible from the wire"
_STYLES = {Verdict.PASS: None, Verdict.FAIL: "red", Verdict.SKIP: "yellow"}
_LABEL_WIDTH = max(len(rule.label) for rule in Rule)
_INDENT = " " * 8
_NOT_IN_XML = re.compile("[\ufffe\uffff]")  # besides what `printable` escapes


def print_text(results: list[Result], counted: Collection[Suite]) -> None:
    for suite, group in _grouped(results).items():
        terminal.say(f"\n{_HEADINGS[suite]}", "bold")
        for result in group:
            rule, verdict = result.rule, result.verdict
            line = f"  {verdict}  {rule.label:<{_LABEL_WIDTH}}  {rule.statement}"
            terminal.say(line, _STYLES[verdict])
            for detail in _details(result):
                terminal.say(_INDENT + detail)
    terminal.say(f"\n{_UNSEEN_HEADING}", "bold")
    terminal.say("".join(f"  {limit}\n" for limit in UNSEEN))
    for suite, group in _grouped(results).items():
        counts = Counter(result.verdict for result in group)
        totals = ", ".join(f"{counts[each]} {each}" for each in Verdict)
        terminal.say(f"{suite}: {totals}{'' if suite in counted else ' (not counted)'}")
    _print_outcome([result for result in results if result.rule.suite in counted], counted)


def junit(results: list[Result], counted: Collection[Suite]) -> bytes:
    """Agrees with the exit status: what counts against the device is a failure, and no more."""
    root = ElementTree.Element("testsuites", name="panelctl conform")
    for suite, group in _grouped(results).items():
        element = ElementTree.SubElement(root, "testsuite", name=suite, tests=str(len(group)))
        element.extend([_test_case(result, counted) for result in group])
        element.set("failures", str(len(element.findall("testcase/failure"))))
        element.set("skipped", str(len(element.findall("testcase/skipped"))))
        ElementTree.SubElement(element, "system-out").text = "\n".join((_UNSEEN_HEADING, *UNSEEN))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _print_outcome(results: list[Result], counted: Collection[Suite]) -> None:
    if against := Counter(each.verdict for each in results if each.counts_against(counted)):
        failed, unjudged = against[Verdict.FAIL], against[Verdict.SKIP]
        terminal.say(f"Not passed: {failed} failed, and {unjudged} could not be judged.", "red")
    elif left_out := sum(result.is_left_out for result in results):
        terminal.say(f"Passed in part: {left_out} rules were left out.", "yellow")
    else:
        terminal.say("Passed.", "green")


def _test_case(result: Result, counted: Collection[Suite]) -> ElementTree.Element:
    rule = result.rule
    case = ElementTree.Element("testcase", classname=f"conform.{rule.suite}", name=rule.label)
    if result.verdict is not Verdict.PASS:
        reason, *messages = _details(result)
        counts = result.counts_against(counted)
        if counts and result.verdict is Verdict.SKIP:
            reason = f"Could not be judged. {reason}"
        elif not counts and result.verdict is Verdict.FAIL:
            reason = f"Fails, which counts with --strict. {reason}"
        outcome = ElementTree.SubElement(case, "failure" if counts else "skipped", message=reason)
        outcome.text = "\n".join((rule.statement, *messages))
    return case


def _details(result: Result) -> list[str]:
    """One line each, so that nothing a device sent can pass for a line of the report."""
    lines = filter(None, (result.reason, *result.messages))
    return [_NOT_IN_XML.sub("\ufffd", terminal.one_line(line)) for line in lines]


def _grouped(results: list[Result]) -> dict[Suite, list[Result]]:
    return {suite: [each for each in results if each.rule.suite is suite] for suite in Suite}
