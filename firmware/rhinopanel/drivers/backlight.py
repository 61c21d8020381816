"""A backlight on a pin, dimmed by PWM."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import PWM


class PwmLight:
    def __init__(self, pwm: PWM, dark: int, brightest: int) -> None:
        """The last two are duties."""
        self._pwm = pwm
        self._dark = dark
        self._span = brightest - dark

    def set(self, percent: int) -> None:
        self._pwm.duty_u16(self._dark + self._span * percent // 100)
