"""Builds a TFT's backlight, dark."""

from machine import PWM, Pin
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..drivers.ports import Light
    from ..drivers.power import Registers

_USUAL_HZ = const(5_000)
_FULL_DUTY = const(65535)


def build(board: dict, registers: Registers | None) -> Light | None:
    panel = board["panel"]
    if panel["backlight"] is not None:
        from ..drivers.backlight import PwmLight

        dark, brightest = 0, _FULL_DUTY * panel["brightness"] // 100
        if panel.get("backlight_active_low"):
            dark, brightest = _FULL_DUTY, _FULL_DUTY - brightest
        pin = Pin(panel["backlight"], Pin.OUT, value=dark)
        pwm = PWM(pin, freq=panel.get("backlight_hz", _USUAL_HZ), duty_u16=dark)
        return PwmLight(pwm, dark, brightest)
    if registers and board["power"]["light"]:
        from ..drivers.power import PowerLight

        power = board["power"]
        light = PowerLight(registers, power["light"], power["dimmer"], panel["brightness"])
        light.set(0)
        return light
    return None
