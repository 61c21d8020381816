"""Brings an OLED up, and finds out what can be read back."""

from binascii import unhexlify
from time import sleep_ms

from machine import I2C, Pin
from micropython import const

from ..drivers.oled import Oled
from .controllers import OLED

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

_DISPLAY_OFF = b"\xae"
_DISPLAY_ON = b"\xaf"
_MIRROR_X = const(0xA0)
_MIRROR_Y = const(0xC0)
_INVERT = const(0xA6)
_POWER_UP_MS = const(20)


def build(board: dict) -> tuple[Oled, str | None]:
    """The running panel, and what is wrong with it, if anything."""
    panel, wiring = board["panel"], board["i2c"]
    controller = OLED[panel["controller"]]
    sleep_ms(_POWER_UP_MS)  # a held pin may just have switched the panel's supply on
    bus = I2C(0, scl=Pin(wiring["scl"]), sda=Pin(wiring["sda"]), freq=wiring["hz"])
    reset = None if panel["reset"] is None else Pin(panel["reset"], Pin.OUT)
    oled = Oled(bus, wiring["address"], panel, reset)
    setup = (controller["setup"] + panel["setup"]).replace(" ", "").replace(",", "")
    view = (
        _MIRROR_X | panel["mirror_x"],
        _MIRROR_Y | panel["mirror_y"] << 3,
        _INVERT | panel["invert"],
    )
    oled.script = unhexlify(setup) + bytes(view) + _DISPLAY_ON
    try:
        oled.restart()
        oled.command(_DISPLAY_OFF)  # its memory is random until the first frame
    except OSError:
        return oled, "No display answers at I2C address %02X. Check its wiring." % wiring["address"]

    oled.proof = "ack"
    off_when_told = _passes(oled.is_off)
    oled.flush()
    readable = controller.get("reads_pixels") and _passes(oled.holds_frame)
    oled.command(_DISPLAY_ON)
    if off_when_told and _passes(lambda: not oled.is_off()):
        oled.proof = "pixels" if readable else "registers"
    return oled, None


def _passes(check: Callable[[], bool]) -> bool:
    """Many modules do not acknowledge a read at all."""
    try:
        return check()
    except OSError:
        return False
