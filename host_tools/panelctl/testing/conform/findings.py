"""What a run has learnt about each rule."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

from panelctl.cloud.exchange import Entry, hide
from panelctl.testing.conform.rules import Origin, Rule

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


@dataclass(frozen=True)
class _Offence:
    rule: Rule
    problem: str
    evidence: tuple[Entry, ...]


class Findings:
    """A rule passes only if it was put to the test."""

    def __init__(self) -> None:
        self._tested: set[Rule] = set()
        self._offences: list[_Offence] = []
        self._excuses: dict[Rule, str] = {}

    def check(self, rule: Rule, holds: bool, problem: str, *evidence: Entry) -> None:
        if holds:
            self.passed(rule)
        else:
            self.failed(rule, problem, *evidence)

    def passed(self, rule: Rule) -> None:
        self._tested.add(rule)

    def failed(self, rule: Rule, problem: str, *evidence: Entry) -> None:
        """The offending message comes last in `evidence`."""
        self._offences.append(_Offence(rule, problem, evidence))

    def excuse(self, rules: Iterable[Rule], reason: str) -> None:
        """Says why these rules are skipped, if they are. The first reason stands."""
        self._excuses = dict.fromkeys(rules, reason) | self._excuses

    def withdraw(self, rule: Rule) -> None:
        """Takes back a pass."""
        self._tested.discard(rule)

    def blames(self, entry: Entry) -> bool:
        """Whether a rule of the spec has already failed on this message."""
        return any(entry in offence.evidence[-1:] for offence in self._spec_offences())

    def breaks_spec(self) -> bool:
        return bool(self._spec_offences())

    def results(self, secrets: Collection[str]) -> list[Result]:
        return [self._result(rule, secrets) for rule in Rule]

    def _spec_offences(self) -> list[_Offence]:
        return [offence for offence in self._offences if offence.rule.origin is Origin.SPEC]

    def _result(self, rule: Rule, secrets: Collection[str]) -> Result:
        if offence := next((each for each in self._offences if each.rule is rule), None):
            messages = tuple(_quote(entry, secrets) for entry in offence.evidence)
            return Result(rule, Verdict.FAIL, hide(offence.problem, secrets), messages)
        if rule in self._tested:
            return Result(rule, Verdict.PASS)
        excuse = self._excuses.get(rule, "Nothing that the device did put this to the test.")
        return Result(rule, Verdict.SKIP, hide(excuse, secrets))


def _quote(entry: Entry, secrets: Collection[str]) -> str:
    sender = "device" if entry.direction == "up" else "platform"
    content = hide(json.dumps(entry.shown(), ensure_ascii=False), secrets)
    if len(content) > _LONGEST_MESSAGE:
        content = content[:_LONGEST_MESSAGE] + "…"
    return f"{sender} on {entry.route}: {content}"
