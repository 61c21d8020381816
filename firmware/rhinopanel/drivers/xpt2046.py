"""The XPT2046, which measures a resistive film. Its bus is used only once its pen pin is low."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import SPI, Pin, SoftSPI

    from .spi import Bus

# Each control byte is answered in the two bytes after it. These measure the pressure, Z1 and Z2,
# and then X and Y three times, since the first of each has not settled. The last one also powers
# the chip down, which the pen pin needs. DMA reads in whole words.
_CONVERSIONS = b"\xb1\0\xc1\0\xd1\0\xd1\0\xd1\0\x91\0\x91\0\x90\0\0\0\0\0"
_Z1 = const(0)
_Z2 = const(1)
_X = const(3)
_Y = const(6)

_FULL_SCALE = const(4095)
_LIGHTEST_PRESS = const(400)
_GREATEST_JITTER = const(100)


class Xpt2046:
    """A TouchChip."""

    def __init__(self, spi: SPI | SoftSPI, shared: Bus | None, select: Pin, pen: Pin) -> None:
        """`shared` is the panel's bus, if that is what `spi` is."""
        self.point = [0, 0]
        self._spi = spi
        self._shared = shared
        self._select = select
        self._pen = pen
        self._answer = bytearray(len(_CONVERSIONS))

    def is_pressed(self) -> bool:
        return not self._pen()

    def measure(self) -> bool:
        try:
            self._convert()
        except OSError:
            return False  # a shared bus could not be built again; the next poll tries anew
        return self._is_firm() and self._take(0, _X) and self._take(1, _Y)

    def _convert(self) -> None:
        if self._shared:
            self._shared.set_slow(True)
        self._select(0)
        self._spi.write_readinto(_CONVERSIONS, self._answer)
        self._select(1)

    def _is_firm(self) -> bool:
        first = self._value(_Z1)  # 0 or full scale from a dead line
        return 0 < first < _FULL_SCALE and first + _FULL_SCALE - self._value(_Z2) > _LIGHTEST_PRESS

    def _take(self, axis: int, conversion: int) -> bool:
        self.point[axis] = self._value(conversion)
        return abs(self._value(conversion + 1) - self.point[axis]) < _GREATEST_JITTER

    def _value(self, conversion: int) -> int:
        return (self._answer[2 * conversion + 1] << 8 | self._answer[2 * conversion + 2]) >> 3
