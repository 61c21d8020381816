"""What `serve` prints: a line for each message, fault and notice."""

import time
from collections.abc import Callable
from typing import TypeVar

from panelctl import terminal
from panelctl.cloud.exchange import LINE_WIDTH, Entry, Violation, shorten
from panelctl.cloud.hub import Hub
from panelctl.journal import Journal

Happening = TypeVar("Happening")


def begin(hub: Hub) -> None:
    """First comes what passed during the start, which would have buried the page's address."""
    _follow(hub.exchange, _print_message)
    _follow(hub.violations, _print_violation)
    _follow(hub.notices, _print_notice)


def _follow(journal: Journal[Happening], show: Callable[[Happening], None]) -> None:
    for earlier in journal.since():
        show(earlier)
    journal.listeners.append(show)


def _print_message(entry: Entry) -> None:
    _print(f"{entry.endpoint} {entry.describe()}", when=entry.time)


def _print_violation(violation: Violation) -> None:
    """The message at fault has a line of its own, just before."""
    _print(shorten(f"{violation.endpoint}: {violation.problem}", LINE_WIDTH), "red")


def _print_notice(notice: str) -> None:
    _print(shorten(notice, LINE_WIDTH), "yellow")


def _print(text: str, style: str | None = None, when: float | None = None) -> None:
    clock = time.strftime("%H:%M:%S", time.localtime(when))
    terminal.say(f"{clock} {terminal.one_line(text)}", style)
