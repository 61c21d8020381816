"""The board's buttons. They are polled, since Wi-Fi causes false interrupts on some pins."""

from time import ticks_diff

from machine import Pin
from micropython import const

from ..handoff import leave_for
from ..paging import rarely

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..presenter import Presenter
    from ..protocol.turn import Turn
    from .ports import Api

_LONG_PRESS_MS = const(5_000)
_NONE = const(-1)


class Buttons:
    """A press counts when it ends. Looking every 50 ms debounces it."""

    def __init__(
        self, pins: list[Pin], prompts: list[str], agent: Api, turn: Turn, presenter: Presenter
    ) -> None:
        self.count = len(pins)
        self._pins = pins
        self._prompts = prompts
        self._agent = agent
        self._turn = turn
        self._presenter = presenter
        self._was_up = bytearray(self.count)  # so one held since power-up is no press
        self._held = _NONE
        self._held_since = 0

    def tick(self, now: int) -> None:
        for index in range(self.count):
            # Twice, because the radio can pull pins 36 and 39 low for some nanoseconds.
            is_up = self._pins[index]() or self._pins[index]()
            if self._was_up[index] and not is_up:
                self._held = index
                self._held_since = now
            elif index == self._held:
                self._follow(is_up, now)
            self._was_up[index] = is_up

    @rarely
    def press(self, index: int) -> None:
        """Cancels what is under way, or else asks this button's prompt."""
        if self._turn.is_under_way():
            self._agent.cancel()
            return
        other = "light" if self._agent.theme() == "dark" else "dark"
        self._agent.ask(self._prompts[index % len(self._prompts)].replace("{other}", other))

    def _follow(self, is_up: int, now: int) -> None:
        if is_up or ticks_diff(now, self._held_since) >= _LONG_PRESS_MS:
            self._end_press(is_up)

    @rarely
    def _end_press(self, is_short: int) -> None:
        index, self._held = self._held, _NONE
        try:
            if is_short:
                self.press(index)
            else:
                leave_for({"name": "setup"})
        except ValueError as error:
            self._presenter.console.error(str(error))
