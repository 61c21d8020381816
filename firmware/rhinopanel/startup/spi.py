"""Opens a panel's SPI bus."""

from machine import SPI, Pin
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..drivers.spi import Bus

    Lines = tuple[SPI, Callable[[int], object], Pin]  # the bus, select, and data or command

_READ_HZ = const(4_000_000)  # every controller is slower to read than to write
_TOUCH_HZ = const(2_000_000)  # and an XPT2046 is slower still


def open_lines(wiring: dict) -> Lines:
    # `bool` stands in for a select pin that there is not: it takes a level, and does nothing.
    select = bool if wiring["cs"] is None else Pin(wiring["cs"], Pin.OUT, value=1)
    is_data = Pin(wiring["dc"], Pin.OUT, value=0)
    miso, mode = wiring["miso"], wiring.get("mode", 0)
    spi = SPI(
        wiring["id"],
        baudrate=wiring["hz"],
        polarity=mode >> 1,
        phase=mode & 1,
        sck=Pin(wiring["sck"]),
        mosi=Pin(wiring["mosi"]),
        miso=None if miso is None else Pin(miso),  # left out, it would claim a default pin
    )
    # The SPI object outlives a soft reset, and only this makes it claim its pins again.
    spi.deinit()
    spi.init()
    spi.write(b"\0")  # the clock takes its idle level with the first transfer
    return spi, select, is_data


def build_bus(board: dict, lines: Lines) -> Bus:
    wiring, touch = board["spi"], board.get("touch")
    spi, select, is_data = lines
    if wiring["read"] == "sda":
        from ..drivers.spi_sda import SdaBus

        bus = SdaBus(spi, select, is_data, Pin(wiring["sck"]), Pin(wiring["mosi"]))
        bus.set_slow(True)  # building its software buses took the pins
        return bus
    from ..drivers.spi import Bus

    shares_bus = touch and touch["controller"] == "xpt2046" and touch["sck"] is None
    return Bus(spi, select, is_data, (wiring["hz"], _TOUCH_HZ if shares_bus else _READ_HZ))
