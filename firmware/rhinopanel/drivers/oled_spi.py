"""An OLED on SPI, where a wire says whether commands or pixels follow."""

from errno import ENODEV

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .spi import Bus


class SpiOledBus:
    header_size = 0

    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    def send(self, kind: int, transfer: bytearray | memoryview) -> None:
        self._bus.select(kind)
        self._bus.spi.write(transfer)
        self._bus.end()

    def read(self, kind: int, answer: bytearray) -> None:
        """These controllers have no output on SPI."""
        raise OSError(ENODEV)
