"""Stands in for the chat screen when a product brings its own display."""

from micropython import const

from ..outcome import SUCCEEDED, UNKNOWN
from ..wire import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Protocol

    from ..wire.slot import Slot

    class Display(Protocol):
        proof: str

        def set_theme(self, theme: str) -> bool: ...
        def show(self, part: str, text: str) -> None: ...


class ForeignScreen:
    def __init__(self, display: Display, theme: str) -> None:
        self.panel = None
        self.proof = display.proof
        self.theme = theme
        self.brightness = 100
        self._display = display
        display.set_theme(theme)

    def switch(self, theme: str) -> str:
        if not self._display.set_theme(theme):
            return UNKNOWN
        self.theme = theme
        return SUCCEEDED

    def set_brightness(self, percent: int) -> None:
        self.brightness = percent

    def show_state(self, text: str) -> None:
        self._display.show("state", text)

    def show_face(self, emoji: Slot) -> None:
        self._display.show("face", slot.text(emoji))

    def show_note(self, text: str, detail: Slot | None) -> None:
        self._display.show("note", text + (slot.text(detail) if detail else ""))

    def show_card(self, text: str, is_problem: bool) -> None:
        self._display.show("problem" if is_problem else "question", text)

    def show_reply(self, _segment: int, text: Slot, complete: bool) -> None:
        self._display.show("reply" if complete else "delta", slot.text(text))

    def tick(self, _now: int) -> None:
        """The product draws when it likes."""
