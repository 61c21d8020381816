"""A run's results, for people and for CI."""

import re
from collections import Counter
from xml.etree import ElementTree

from panelctl import terminal
from panelctl.testing.conform.findings import Result, Verdict
from panelctl.testing.conform.rules import UNSEEN, Origin, Rule

_HEADINGS = {
    Origin.SPEC: "Rules of the spec",
    Origin.PROJECT: "Choices of this project, which the spec does not demand",
}
_UNSEEN_HEADING = "Not visible from the wire"
_STYLES = {Verdict.PASS: None, Verdict.FAIL: "red", Verdict.SKIP: "yellow"}
_LABEL_WIDTH = max(len(rule.label) for rule in Rule)
_INDENT = " " * 8
_NOT_IN_XML = re.compile("[\ufffe\uffff]")  # besides what `printable` escapes


def counts_against(result: Result, strict: bool) -> bool:
    return result.verdict is Verdict.FAIL and (strict or result.rule.origin is Origin.SPEC)


def print_text(results: list[Result]) -> None:
    for origin, group in _grouped(results).items():
        terminal.say(f"\n{_HEADINGS[origin]}", "bold")
        for result in group:
            rule, verdict = result.rule, result.verdict
            line = f"  {verdict}  {rule.label:<{_LABEL_WIDTH}}  {rule.statement}"
            terminal.say(line, _STYLES[verdict])
            for detail in _details(result):
                terminal.say(_INDENT + detail)
    terminal.say(f"\n{_UNSEEN_HEADING}", "bold")
    terminal.say("".join(f"  {limit}\n" for limit in UNSEEN))
    for origin, group in _grouped(results).items():
        counts = Counter(result.verdict for result in group)
        terminal.say(f"{origin}: " + ", ".join(f"{counts[each]} {each}" for each in Verdict))


def junit(results: list[Result], strict: bool) -> bytes:
    """Agrees with the exit status: a failure that does not count is given as skipped."""
    root = ElementTree.Element("testsuites", name="panelctl conform")
    for origin, group in _grouped(results).items():
        suite = ElementTree.SubElement(root, "testsuite", name=origin, tests=str(len(group)))
        suite.extend([_test_case(result, strict) for result in group])
        suite.set("failures", str(len(suite.findall("testcase/failure"))))
        suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
        ElementTree.SubElement(suite, "system-out").text = "\n".join((_UNSEEN_HEADING, *UNSEEN))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _test_case(result: Result, strict: bool) -> ElementTree.Element:
    rule = result.rule
    case = ElementTree.Element("testcase", classname=f"conform.{rule.origin}", name=rule.label)
    if result.verdict is not Verdict.PASS:
        reason, *messages = _details(result)
        tag = "failure" if counts_against(result, strict) else "skipped"
        if tag == "skipped" and result.verdict is Verdict.FAIL:
            reason = f"Fails, which counts only with --strict. {reason}"
        outcome = ElementTree.SubElement(case, tag, message=reason)
        outcome.text = "\n".join((rule.statement, *messages))
    return case


def _details(result: Result) -> list[str]:
    """One line each, so that nothing a device sent can pass for a line of the report."""
    lines = filter(None, (result.reason, *result.messages))
    escaped = (terminal.printable(line).replace("\n", r"\n") for line in lines)
    return [_NOT_IN_XML.sub("\ufffd", line) for line in escaped]


def _grouped(results: list[Result]) -> dict[Origin, list[Result]]:
    return {origin: [each for each in results if each.rule.origin is origin] for origin in Origin}
