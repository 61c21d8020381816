"""What the page is told: a record of what happens, and the present state."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import TypeVar

from panelctl.cloud.envelope import Message
from panelctl.cloud.exchange import Entry, Violation
from panelctl.cloud.platform import Platform
from panelctl.device.console import Event
from panelctl.journal import Journal
from panelctl.web.board import ShownBoard

Happening = TypeVar("Happening")

_UPDATE_SECONDS = 0.05  # so that a burst of messages is one update
_ITEMS_FOR_A_NEW_PAGE = 1_000
_UNSHOWN_EVENTS = ("status", "received", "screenshot", "pixels", "output")


class Feed:
    """All of it but `recording` runs on the platform's loop."""

    def __init__(self, platform: Platform, board: ShownBoard | None) -> None:
        self._platform = platform
        self._board = board
        self._items: Journal[Message] = Journal()

    @contextmanager
    def recording(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self._board:
                self._follow(stack, self._board.console.events, self._add_board_event)
            self._follow(stack, self._platform.exchange, self._add_message)
            self._follow(stack, self._platform.violations, self._add_violation)
            yield

    def add(self, kind: str, **fields: object) -> None:
        self._items.add({"kind": kind, "time": time.time(), **fields})

    async def updates(self) -> AsyncIterator[Message]:
        """Each has the new `items` and the whole `state`. The first has the recent past."""
        mark = max(self._items.mark() - _ITEMS_FOR_A_NEW_PAGE, 0)
        told = None
        with self._board.watched() if self._board else nullcontext():
            while True:
                items, mark = self._items.since(mark), self._items.mark()
                state = self._state()
                if items or state != told:
                    told = state
                    yield {"items": items, "state": state}
                await asyncio.sleep(_UPDATE_SECONDS)

    def _state(self) -> Message:
        return {
            "mqtt_port": self._platform.port,
            "network_fault": self._platform.gate.fault,
            "board": self._board.describe() if self._board else None,
        }

    def _follow(
        self, stack: ExitStack, journal: Journal[Happening], add: Callable[[Happening], None]
    ) -> None:
        def listener(happening: Happening) -> None:
            self._platform.loop.call_soon_threadsafe(add, happening)

        journal.listeners.append(listener)
        stack.callback(journal.listeners.remove, listener)
        for earlier in journal.since():
            listener(earlier)

    def _add_message(self, entry: Entry) -> None:
        self.add(
            "message",
            time=entry.time,
            endpoint=entry.endpoint,
            direction=entry.direction,
            route=entry.route,
            json=json.dumps(entry.shown()),  # as text, so that a NaN in it spoils nothing else
        )

    def _add_violation(self, violation: Violation) -> None:
        self.add("violation", endpoint=violation.endpoint, problem=violation.problem)

    def _add_board_event(self, event: Event) -> None:
        if event["event"] not in _UNSHOWN_EVENTS:
            self.add("board", event=event)
