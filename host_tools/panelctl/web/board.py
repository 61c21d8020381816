"""The board that the page shows, followed through its serial console."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from panelctl.cloud.envelope import Message, RefusalError
from panelctl.device.console import BoardConsole, Event
from panelctl.errors import PanelError
from panelctl.virtual.board import VirtualBoard
from panelctl.virtual.panel import PanelFault
from panelctl.web.pictures import GlassPicture, MemoryPicture, Picture

_STATUS_FIELDS = (
    *("board", "buttons", "proof", "theme", "tool_runs"),
    *("state", "problem", "panel_problem"),
)
_SCREEN_EVENTS = ("boot", "state", "reply", "action", "theme")
_REST_SECONDS = 0.3  # the agent draws its last rows after it has printed the event
_CHECK_SECONDS = 0.1


class ShownBoard:
    """Use it as a context manager. `virtual` is None for a board known by its port alone."""

    def __init__(self, console: BoardConsole, virtual: VirtualBoard | None = None) -> None:
        self.console = console
        self.picture: Picture = (
            GlassPicture(virtual.folder / "screen.png") if virtual else MemoryPicture(console)
        )
        self._virtual = virtual
        self._status: Message = dict.fromkeys(_STATUS_FIELDS)
        self._panel_fault = PanelFault.NONE
        self._viewers = 0
        self._changed_at: float | None = time.monotonic()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        self.console.events.listeners.append(self._take_event)
        self.console.status()  # a board with no agent is an error now, and not an empty page
        # Never joined: a screenshot under way would hold up the exit for seconds.
        threading.Thread(target=self._follow, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()

    def describe(self) -> Message:
        return {
            **self._status,
            "picture": self.picture.describe(),
            "panel_fault": self._panel_fault if self._virtual else None,
        }

    @contextmanager
    def watched(self) -> Iterator[None]:
        """The board is left in peace while nobody looks."""
        self._viewers += 1
        try:
            yield
        finally:
            self._viewers -= 1

    def press(self, button: int) -> None:
        if button > (count := self._status["buttons"]):
            raise RefusalError(404, "noButton", f"this board has {count} of them, counted from 1")
        self.console.send(f"press {button}")

    def set_panel_fault(self, fault: PanelFault) -> None:
        if not self._virtual:
            raise RefusalError(409, "notVirtual", "panel faults need serve --virtual BOARD")
        self._virtual.set_fault(fault)
        self._panel_fault = PanelFault.NONE if fault == PanelFault.BROWNOUT else fault

    def _take_event(self, event: Event) -> None:
        name = event["event"]
        is_new_problem = name == "problem" and event.get("message") != self._status["problem"]
        if name in _SCREEN_EVENTS or is_new_problem:
            self._changed_at = time.monotonic()
        if name == "status":
            self._status = {field: event.get(field) for field in _STATUS_FIELDS}
        elif name == "state":
            self._status = {**self._status, "state": event.get("state")}
        elif name == "disconnected":
            self._lose(f"{self.console.port} went away. Plug the board in, and restart serve.")

    def _follow(self) -> None:
        while not self._closing.wait(_CHECK_SECONDS):
            changed_at = self._changed_at
            is_at_rest = changed_at is not None and time.monotonic() - changed_at > _REST_SECONDS
            if is_at_rest and self._viewers and self._status["state"] != "busy":
                self._changed_at = None
                try:
                    self.picture.refresh(self.console.status()["proof"])
                except PanelError as error:
                    self._lose(str(error).partition("\n")[0])

    def _lose(self, problem: str) -> None:
        self._status = {**self._status, "state": "lost", "problem": problem}
