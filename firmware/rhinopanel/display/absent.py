"""For a board file with no [panel], when the product brings no display either."""

from ..outcome import FAILED
from .foreign import ForeignScreen


class _NoDisplay:
    proof = "none"

    def set_theme(self, theme: str) -> bool:
        return False

    def show(self, part: str, text: str) -> None:
        """The console tells it all."""


class AbsentScreen(ForeignScreen):
    def __init__(self, theme: str) -> None:
        super().__init__(_NoDisplay(), theme)

    def switch(self, _theme: str) -> str:
        return FAILED
