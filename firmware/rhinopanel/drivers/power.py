"""Power chips and I/O expanders. Their registers serve the whole board, so each write changes
some bits and keeps the rest as they were read."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import I2C

# The board file's `bits` are a list that starts with these.
_ADDRESS = const(0)
_REGISTER = const(1)
_MASK = const(2)
_DIMMEST = const(3)
_BRIGHTEST = const(4)


class Registers:
    def __init__(self, i2c: I2C) -> None:
        self._i2c = i2c
        self._value = bytearray(1)
        self._transfer = bytearray(2)  # `writeto_mem` allocates on an ESP32

    def read(self, bits: list[int]) -> int:
        """The whole register."""
        self._i2c.readfrom_mem_into(bits[_ADDRESS], bits[_REGISTER], self._value)
        return self._value[0]

    def write(self, bits: list[int], value: int) -> None:
        self._transfer[0] = bits[_REGISTER]
        self._transfer[1] = self.read(bits) & ~bits[_MASK] | value & bits[_MASK]
        self._i2c.writeto(bits[_ADDRESS], self._transfer)


class PowerLight:
    """A backlight that is fed by a power chip, and dimmed by its voltage."""

    def __init__(
        self, registers: Registers, switch: list[int], dimmer: list[int] | None, ceiling: int
    ) -> None:
        self._registers = registers
        self._switch = switch
        self._dimmer = dimmer
        self._ceiling = ceiling

    def set(self, percent: int) -> None:
        try:
            self._set(min(percent, 100))
        except OSError:
            pass  # the light stays as it was

    def _set(self, percent: int) -> None:
        dimmer = self._dimmer
        if dimmer and percent > 0:
            rise = (dimmer[_BRIGHTEST] - dimmer[_DIMMEST]) * self._ceiling * percent // 10_000
            self._registers.write(dimmer, dimmer[_DIMMEST] + rise)
        self._registers.write(self._switch, 0xFF if percent > 0 else 0)
