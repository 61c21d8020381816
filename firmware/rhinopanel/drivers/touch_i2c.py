"""The FT6x36 and the CST816, capacitive chips whose registers agree as far as one finger goes."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import I2C

_FINGERS = const(0x02)  # then x and y, each in two bytes with flags in the top four bits
_MOST_FINGERS = const(2)


class I2cTouch:
    """A TouchChip."""

    def __init__(self, i2c: I2C, address: int, setup: bytes) -> None:
        """`setup` is sent whenever the chip answers after a silence, in which it may have reset."""
        self.answers = False
        self._i2c = i2c
        self._address = address
        self._setup = setup
        self._registers = bytearray(5)

    def is_pressed(self) -> bool:
        try:
            self._read()
        except OSError:
            self.answers = False
        return self.answers and 0 < self._registers[0] & 15 <= _MOST_FINGERS

    def measure(self) -> tuple[int, int]:
        registers = self._registers
        return (registers[1] & 15) << 8 | registers[2], (registers[3] & 15) << 8 | registers[4]

    def _read(self) -> None:
        self._i2c.readfrom_mem_into(self._address, _FINGERS, self._registers)
        if self._setup and not self.answers:
            self._i2c.writeto(self._address, self._setup)
        self.answers = True
