"""Brings a TFT up, checks which controller it is, and finds out what can be read back."""

from binascii import unhexlify

from machine import Pin
from micropython import const

from ..drivers.spi import Bus, SharedBus
from ..drivers.tft import Tft
from .controllers import TFT

_READ_IDENTITY = const(0x04)
_MIRROR_Y = const(0x80)
_MIRROR_X = const(0x40)
_SWAP_AXES = const(0x20)
_BLUE_FIRST = const(0x08)

# The status register, less its low byte.
_STATUS_ORIENTATION_SHIFT = const(15)
_STATUS_INVERTED = const(0x000020)
_STATUS_RUNNING = const(0x005204)  # 16 bits a pixel, awake, display on
_STATUS_CHECKED = const(0x7E7204)

_DUMMY_BITS = (8, 9, 16, 17)  # drivers disagree about the ST7789, and its datasheet is silent
_PATTERNS = ((0x2DA3, 0xC619, 0x937C), (0xD25C, 0x39E6, 0x6C83))  # no two channels alike


def build(board: dict) -> tuple[Tft, str | None]:
    """The running panel, and what is wrong with it, if anything."""
    panel, wiring = board["panel"], board["spi"]
    controller = TFT[panel["controller"]]
    invert = _is_ips(panel["reset"]) if panel["invert"] == "detect" else panel["invert"]
    reset = None
    if panel["reset"] is not None:
        reset = Pin(panel["reset"], Pin.OUT, value=not panel["reset_active_high"])
    tft = Tft(SharedBus(wiring) if wiring["read"] == "sda" else Bus(wiring), panel, reset)
    tft.resets_by_command = not controller.get("basic_commands")
    tft.reset()

    readable = wiring["read"] != "none"
    # One controller's power settings can be another's inversion, so ask before sending any.
    problem = _find_lookalike(tft, panel) if readable else None
    setup = "" if problem else controller["setup"] + "," + panel["setup"]
    orientation = (
        _MIRROR_Y * panel["mirror_y"]
        | _MIRROR_X * panel["mirror_x"]
        | _SWAP_AXES * panel["swap_axes"]
        | _BLUE_FIRST * (panel["color_order"] == "bgr")
    )
    # Wake, 16 bits a pixel, orientation, inversion, normal mode, display on.
    tail = ",11, 3A 55, 36 %02X, %d, 13, 29" % (orientation, 21 if invert else 20)
    tft.script = _assemble(setup + tail)
    tft.configure()

    if readable:
        tft.bus.slow_down()
        reports_inversion = controller.get("reports_inversion") and not problem
        _find_status(tft, orientation, invert if reports_inversion else None)
        if not controller.get("basic_commands") and _find_read_format(tft):
            tft.proof = "pixels"
        tft.bus.speed_up()
    return tft, problem


def _is_ips(reset_pin: int) -> bool:
    """M5Stack's IPS glass pulls the reset line up, and its older TN glass does not."""
    pin = Pin(reset_pin, Pin.OUT, value=0)
    pin.init(Pin.IN, Pin.PULL_DOWN)
    is_ips = bool(pin())
    pin.init(Pin.IN, None)  # type: ignore[arg-type]
    return is_ips


def _assemble(commands: str) -> bytes:
    script = b""
    for command in commands.replace(" ", "").split(","):
        if command:
            code = unhexlify(command)
            script += bytes([code[0], len(code) - 1]) + code[1:]
    return script


def _find_lookalike(tft: Tft, panel: dict) -> str | None:
    if not panel["lookalikes"]:
        return None
    answer = bytearray(4)
    tft.bus.slow_down()
    tft.bus.read(_READ_IDENTITY, answer)
    is_alive = tft.read_status() not in (0, 0xFFFFFF)
    tft.bus.speed_up()
    identity = (int.from_bytes(answer, "big") >> 7 & 0xFFFFFF).to_bytes(3, "big")  # one dummy bit
    for name, advice in panel["lookalikes"].items():
        if is_alive and identity.startswith(TFT[name]["identity"]):
            expected = panel["controller"].upper()
            return "This panel's controller is %s, not %s. %s" % (name.upper(), expected, advice)
    return None


def _find_status(tft: Tft, orientation: int, inverted: bool | None) -> None:
    mask = _STATUS_CHECKED | (0 if inverted is None else _STATUS_INVERTED)
    expected = orientation << _STATUS_ORIENTATION_SHIFT | _STATUS_RUNNING
    expected |= _STATUS_INVERTED if inverted else 0
    if tft.read_status() & mask == expected:
        tft.status, tft.status_mask = expected, mask
        tft.proof = "registers"


def _find_read_format(tft: Tft) -> bool:
    for needs_18_bits in (False, True):
        for dummy_bits in _DUMMY_BITS:
            for blue_first in (False, True):
                tft.read_format = (dummy_bits, blue_first, needs_18_bits)
                if all(_reads_back(tft, pattern) for pattern in _PATTERNS):
                    return True
    return False


def _reads_back(tft: Tft, pattern: tuple) -> bool:
    for x, colour in enumerate(pattern):
        tft.write_pixel(x, 0, colour)
    return all(tft.read_pixel(x, 0) == colour for x, colour in enumerate(pattern))
