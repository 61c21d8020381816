"""What a run has learnt about each rule."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

from panelctl.cloud.exchange import Entry, hide
from panelctl.testing.conform.rules import Rule, Suite

_LONGEST_MESSAGE = 700  # characters; a whole toolCallExecute fits


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"


@dataclass(frozen=True)
class Result:
    rule: Rule
    verdict: Verdict
    reason: str = ""
    messages: tuple[str, ...] = ()  # the offending one is last
    is_left_out: bool = False  # skipped because the user asked

    def counts_against(self, suites: Collection[Suite]) -> bool:
        """A rule that could not be judged counts as much as one that failed."""
        is_unmet = self.verdict is not Verdict.PASS and not self.is_left_out
        return is_unmet and self.rule.suite in suites


@dataclass(frozen=True)
class _Failure:
    rule: Rule
    problem: str
    evidence: tuple[Entry, ...]


class Findings:
    """A rule passes only if it was put to the test."""

    def __init__(self) -> None:
        self._tested: set[Rule] = set()
        self._failures: list[_Failure] = []
        self._skip_reasons: dict[Rule, str] = {}
        self._left_out: set[Rule] = set()

    def check(self, rule: Rule, holds: bool, problem: str, *evidence: Entry) -> None:
        if holds:
            self.passed(rule)
        else:
            self.failed(rule, problem, *evidence)

    def passed(self, rule: Rule) -> None:
        self._tested.add(rule)

    def failed(self, rule: Rule, problem: str, *evidence: Entry) -> None:
        """The offending message comes last in `evidence`."""
        self._failures.append(_Failure(rule, problem, evidence))

    def explain_skips(self, rules: Iterable[Rule], reason: str) -> None:
        """For those of these rules that end up skipped. The first reason stands."""
        self._skip_reasons = dict.fromkeys(rules, reason) | self._skip_reasons

    def leave_out(self, rules: Collection[Rule], reason: str) -> None:
        self._left_out.update(rules)
        self.explain_skips(rules, reason)

    def withdraw(self, rules: Collection[Rule], reason: str) -> None:
        """Takes back passes that have turned out to mean nothing."""
        self._tested.difference_update(rules)
        self.explain_skips(rules, reason)

    def was_judged(self, rule: Rule) -> bool:
        return rule in self._tested or any(failure.rule is rule for failure in self._failures)

    def has_failed_on(self, entry: Entry) -> bool:
        """Whether a rule of the spec has already failed on this message."""
        return any(entry in failure.evidence[-1:] for failure in self._spec_failures())

    def breaks_spec(self) -> bool:
        return bool(self._spec_failures())

    def results(self, secrets: Collection[str]) -> list[Result]:
        return [self._result(rule, secrets) for rule in Rule]

    def _spec_failures(self) -> list[_Failure]:
        return [failure for failure in self._failures if failure.rule.suite is Suite.SPEC]

    def _result(self, rule: Rule, secrets: Collection[str]) -> Result:
        if failure := next((each for each in self._failures if each.rule is rule), None):
            messages = tuple(_quote(entry, secrets) for entry in failure.evidence)
            return Result(rule, Verdict.FAIL, hide(failure.problem, secrets), messages)
        if rule in self._tested:
            return Result(rule, Verdict.PASS)
        reason = self._skip_reasons.get(rule, "Nothing that the device did put this to the test.")
        return Result(rule, Verdict.SKIP, hide(reason, secrets), is_left_out=rule in self._left_out)


def _quote(entry: Entry, secrets: Collection[str]) -> str:
    sender = "device" if entry.direction == "up" else "platform"
    content = hide(json.dumps(entry.shown(), ensure_ascii=False), secrets)
    if len(content) > _LONGEST_MESSAGE:
        content = content[:_LONGEST_MESSAGE] + "…"
    return f"{sender} on {entry.route}: {content}"
