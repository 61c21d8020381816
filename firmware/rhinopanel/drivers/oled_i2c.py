"""An OLED on I2C, where a transfer's first byte says whether commands or pixels follow."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import I2C


class I2cOledBus:
    header_size = 1

    def __init__(self, i2c: I2C, address: int) -> None:
        self._i2c = i2c
        self._address = address
        self._header = bytearray(1)

    def send(self, kind: int, transfer: bytearray | memoryview) -> None:
        transfer[0] = kind
        self._i2c.writeto(self._address, transfer)

    def read(self, kind: int, answer: bytearray) -> None:
        self.send(kind, self._header)
        self._i2c.readfrom_into(self._address, answer)
