"""Brings a touch chip up."""

from time import sleep_ms

from machine import Pin, SoftSPI
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import I2C

    from ..drivers.ports import TouchChip
    from ..drivers.spi import Bus
    from ..drivers.touch import Touch

_SOFTWARE_HZ = const(500_000)
_RESET_MS = const(10)
_PAUSE_MS = const(50)
_ATTEMPTS = const(8)  # an FT6x36 takes 300 ms to start
_STAY_AWAKE = b"\xfe\x01"  # a CST816 that sleeps acknowledges nothing


def deselect(board: dict) -> None:
    """Keeps an XPT2046 off the panel's bus."""
    touch = board.get("touch")
    if touch and touch["cs"] is not None:
        Pin(touch["cs"], Pin.OUT, value=1)


def build(board: dict, i2c: I2C, bus: Bus | None) -> Touch | None:
    """Many kits are also sold without touch, so a chip that does not answer is no problem."""
    touch = board.get("touch")
    if touch:
        from ..drivers.touch import Touch

        chip = (
            _resistive(touch, bus) if touch["controller"] == "xpt2046" else _capacitive(touch, i2c)
        )
        return Touch(chip, touch["axes"]) if chip else None
    return None


def _resistive(touch: dict, bus: Bus | None) -> TouchChip:
    from ..drivers.xpt2046 import Xpt2046

    if bus and touch["sck"] is None:
        spi = bus.spi
    else:
        clock, output, answer = Pin(touch["sck"]), Pin(touch["mosi"]), Pin(touch["miso"])
        spi, bus = SoftSPI(_SOFTWARE_HZ, sck=clock, mosi=output, miso=answer), None
    chip = Xpt2046(spi, bus, Pin(touch["cs"]), Pin(touch["irq"], Pin.IN))
    chip.measure()  # which leaves its pen pin working, whatever ran before
    return chip


def _capacitive(touch: dict, i2c: I2C) -> TouchChip | None:
    from ..drivers.touch_i2c import I2cTouch

    if touch["reset"] is not None:
        reset = Pin(touch["reset"], Pin.OUT, value=0)
        sleep_ms(_RESET_MS)
        reset(1)
    chip = I2cTouch(i2c, touch["address"], _STAY_AWAKE if touch["controller"] == "cst816" else b"")
    for _ in range(_ATTEMPTS):
        chip.is_pressed()
        if chip.answers:
            return chip
        sleep_ms(_PAUSE_MS)
    return None
