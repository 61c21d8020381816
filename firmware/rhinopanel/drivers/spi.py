"""The four-wire SPI bus of a TFT controller, and the two ways to read from it."""

from machine import SPI, Pin, SoftSPI
from micropython import const

_READ_HZ = const(4_000_000)  # every controller is slower to read than to write
_SHARED_READ_HZ = const(500_000)


class Bus:
    """A panel with a data-out wire, on MISO."""

    def __init__(self, wiring: dict) -> None:
        self._select = Pin(wiring["cs"], Pin.OUT, value=1)
        self._is_data = Pin(wiring["dc"], Pin.OUT, value=1)
        self._command = bytearray(1)
        self._write_hz = wiring["hz"]
        miso = wiring["miso"]
        self._hardware = SPI(
            wiring["id"],
            baudrate=self._write_hz,
            sck=Pin(wiring["sck"]),
            mosi=Pin(wiring["mosi"]),
            miso=None if miso is None else Pin(miso),  # left out, it would claim a default pin
        )
        # The SPI object outlives a soft reset, and only this makes it claim its pins again.
        self._hardware.deinit()
        self._hardware.init()
        self.spi: SPI | SoftSPI = self._hardware

    def begin(self, command: int) -> None:
        """Sends a command. What `spi` sends until `end` is its data."""
        self._command[0] = command
        self._select(0)
        self._is_data(0)
        self.spi.write(self._command)
        self._is_data(1)

    def end(self) -> None:
        self._select(1)

    def send(self, command: int, data: bytes | bytearray) -> None:
        self.begin(command)
        if data:
            self.spi.write(data)
        self.end()

    def slow_down(self) -> None:
        """Makes `read` possible, until `speed_up`."""
        self._hardware.init(baudrate=_READ_HZ)

    def speed_up(self) -> None:
        self.spi = self._hardware
        self._hardware.init(baudrate=self._write_hz)

    def read(self, command: int, answer: bytearray) -> None:
        self.begin(command)
        self.spi.readinto(answer)
        self.end()


class SharedBus(Bus):
    """A panel that answers on the wire it listens on, SDA.

    Hardware SPI cannot let go of its output, so reads are clocked in software. Mode 3 leaves
    the clock high after the command, and the panel starts to drive at the next falling edge:
    that is the time to turn the pin round.
    """

    def __init__(self, wiring: dict) -> None:
        self._data = Pin(wiring["mosi"])
        clock = Pin(wiring["sck"])
        self._software = SoftSPI(
            _SHARED_READ_HZ, polarity=1, phase=1, sck=clock, mosi=self._data, miso=self._data
        )
        super().__init__(wiring)

    def slow_down(self) -> None:
        self._hardware.deinit()
        self._software.init()
        self._data.init(Pin.OUT)
        self.spi = self._software

    def read(self, command: int, answer: bytearray) -> None:
        self.begin(command)
        self._data.init(Pin.IN)
        self.spi.readinto(answer)
        self.end()
        self._data.init(Pin.OUT)
