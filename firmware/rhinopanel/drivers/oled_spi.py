"""An OLED on SPI, where a wire says whether commands or pixels follow."""

from errno import ENODEV

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from machine import SPI, Pin


class SpiOledBus:
    header_size = 0

    def __init__(self, spi: SPI, select: Callable[[int], object], is_data: Pin) -> None:
        self._spi = spi
        self._select = select
        self._is_data = is_data

    def send(self, kind: int, transfer: bytearray | memoryview) -> None:
        self._is_data(kind)
        self._select(0)
        self._spi.write(transfer)
        self._select(1)

    def read(self, kind: int, answer: bytearray) -> None:
        """These controllers have no output on SPI."""
        raise OSError(ENODEV)
