"""Builds the panel and the touch chip that a board file describes.

Keys that the first release's settings.json lacks are read with `get`.
"""

from time import sleep_ms

from machine import I2C, Pin
from micropython import const

from . import backlight, oled, power, spi, tft, touch
from .controllers import OLED

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..drivers.ports import Panel
    from ..drivers.touch import Touch

_POWER_UP_MS = const(20)


def build(
    board: dict, memory: memoryview | None = None
) -> tuple[Panel | None, Touch | None, str | None]:
    """The panel, set up but dark; the touch chip, if one answers; and what is wrong, if any.

    `memory` is lent for the strip, and is in use only during `draw`.
    """
    if not board["panel"]:
        return None, None, None
    sleep_ms(_POWER_UP_MS)  # a held pin may just have switched the panel's supply on
    wiring = board["i2c"]
    i2c = wiring and I2C(0, scl=Pin(wiring["scl"]), sda=Pin(wiring["sda"]), freq=wiring["hz"])
    touch.deselect(board)
    # An expander may select the panel, which must see no stray clock edge after that.
    lines = spi.open_lines(board["spi"]) if board["spi"] else None
    registers, no_power = power.switch_on(board, i2c)

    line_size = 2 * board["panel"]["width"]
    strip = memory if memory and len(memory) >= line_size else memoryview(bytearray(line_size))
    panel: Panel
    if board["panel"]["controller"] in OLED:
        panel, problem = oled.build(board, i2c, lines, strip)
        bus = None
    else:
        assert lines
        bus = spi.build_bus(board, lines)
        panel, problem = tft.build(board, bus, strip, backlight.build(board, registers))
    taps = touch.build(board, i2c, bus)
    panel.hurry()  # for the first frame
    return panel, taps, no_power or problem
