"""set_local_display_theme, and the setTheme action that does the same."""

from time import ticks_diff, ticks_us

from micropython import const

from ..loader import unload
from ..outcome import FAILED, PROOFS, SUCCEEDED, UNKNOWN

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..display.foreign import ForeignScreen
    from ..display.screen import Screen
    from ..protocol.actions import Action
    from ..protocol.tools import Arguments

# Both the arguments and the result.
_DARK = b'{"theme":"dark"}'
_LIGHT = b'{"theme":"light"}'
_BUDGET_US = const(2_000_000)


class ThemeTool:
    def __init__(self, screen: Screen | ForeignScreen, required_proof: str) -> None:
        self.switch_us = 0
        self._screen = screen
        self._provable = PROOFS.index(screen.proof) >= PROOFS.index(required_proof)
        self._saved = screen.theme

    def read(self, arguments: Arguments) -> str | None:
        if arguments.equal(_DARK):
            return "dark"
        return "light" if arguments.equal(_LIGHT) else None

    def run(self, theme: str) -> bytes | str:
        outcome = self.switch(theme)
        if outcome != SUCCEEDED:
            return outcome
        return _DARK if theme == "dark" else _LIGHT

    def act(self, action: Action) -> None:
        if action.params not in ({"theme": "dark"}, {"theme": "light"}):
            action.fail(400, "invalidRequest")
            return
        outcome = self.switch(action.params["theme"])
        if outcome == SUCCEEDED:
            action.succeed(action.params)
        elif outcome == FAILED:
            action.fail(503, "driverUnavailable")
        else:
            action.fail(504, "resultUnknown")
        self.save()

    def switch(self, theme: str) -> str:
        start = ticks_us()
        outcome = self._screen.switch(theme)
        self.switch_us = ticks_diff(ticks_us(), start)
        if outcome == SUCCEEDED and (self.switch_us > _BUDGET_US or not self._provable):
            return UNKNOWN
        return outcome

    def save(self) -> None:
        """Not part of a call: a write to flash allocates, and can take a tenth of a second."""
        if self._screen.theme != self._saved:
            from .. import settings

            settings.save_theme(self._screen.theme)
            self._saved = self._screen.theme
            unload("settings")
