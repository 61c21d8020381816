"""Turns a touch chip's readings into taps on the screen's pixels."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .ports import TouchChip

_POLLS_TO_LIFT = const(3)  # a finger that rests on a film loses contact for moments


class Touch:
    def __init__(self, chip: TouchChip, axes: list[list[int]]) -> None:
        """An axis is which of the chip's numbers it is, that number at the first pixel and at the
        last, and the last pixel."""
        self.x = self.y = 0
        self._chip = chip
        self._axes = axes
        self._held = 0

    def tapped(self) -> bool:
        """True once for each finger that lands, which is then at `x` and `y`. Call it each tick."""
        if not self._chip.is_pressed():
            self._held = max(self._held - 1, 0)
        elif self._held:
            self._held = _POLLS_TO_LIFT
        elif self._chip.measure():
            self._held = _POLLS_TO_LIFT
            self.x = self._pixel(self._axes[0])
            self.y = self._pixel(self._axes[1])
            return True
        return False

    def _pixel(self, axis: list[int]) -> int:
        source, first, last, edge = axis
        pixel = (self._chip.point[source] - first) * edge // (last - first)
        return min(max(pixel, 0), edge)
