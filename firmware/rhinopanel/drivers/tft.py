"""One driver for the SPI colour controllers. startup/tft.py tells it what differs."""

from time import sleep_ms

from framebuf import RGB565, FrameBuffer
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import Pin

    from ..display.row import Row
    from .spi import Bus

_SOFTWARE_RESET = const(0x01)
_READ_STATUS = const(0x09)
_SLEEP_OUT = const(0x11)
_SET_COLUMNS = const(0x2A)
_SET_ROWS = const(0x2B)
_WRITE_PIXELS = const(0x2C)
_READ_PIXELS = const(0x2E)
_SET_FORMAT = const(0x3A)

_STRIP_LINES = const(4)
_RESET_PULSE_MS = const(10)
_WAKE_MS = const(120)
_SOFTWARE_RESET_MS = const(150)
_LOWEST_BITS = const(0x2108)  # of red, green and blue: a change too small to see


class Tft:
    """Colours are RGB565 with the bytes swapped, as they lie in a strip."""

    def __init__(self, bus: Bus, panel: dict, reset: Pin | None) -> None:
        self.bus = bus
        self.width = panel["width"]
        self.height = panel["height"]
        self.proof = "none"
        self.written = False
        self.script = b""  # the set-up commands: each a command, a count and that much data
        self.resets_by_command = True
        self.status = 0  # what `read_status` gives while all is well; 0 if it cannot be read
        self.status_mask = 0
        self.read_format = (8, False, False)  # dummy bits, blue first, 18-bit mode needed
        self._reset = reset
        self._reset_level = int(panel["reset_active_high"])
        self._x_offset, self._y_offset = panel["offset"]
        self._span = bytearray(4)
        self._answer = bytearray(8)  # DMA reads in whole words
        self._pixel = bytearray(2)
        self._top_colour = self._bottom_colour = 0
        pixels = bytearray(2 * self.width * _STRIP_LINES)
        self._strip = FrameBuffer(pixels, self.width, _STRIP_LINES, RGB565)
        # Slicing allocates, so a view of every length is cut now.
        self._lines = [memoryview(pixels)[: 2 * self.width * n] for n in range(_STRIP_LINES + 1)]

    def reset(self) -> None:
        if self._reset:
            self._reset(self._reset_level)
            sleep_ms(_RESET_PULSE_MS)
            self._reset(not self._reset_level)
            sleep_ms(_WAKE_MS)
        if self.resets_by_command:
            self.bus.send(_SOFTWARE_RESET, b"")
            sleep_ms(_SOFTWARE_RESET_MS)

    def configure(self) -> None:
        script = self.script
        while script:
            end = 2 + script[1]
            self.bus.send(script[0], script[2:end])
            if script[0] == _SLEEP_OUT:
                sleep_ms(_WAKE_MS)
            script = script[end:]

    def restart(self) -> None:
        self.reset()
        self.configure()

    def draw(self, row: Row) -> None:
        self.written = True
        self._bottom_colour = row.background
        if not row.top:
            self._top_colour = row.background
        self._select(_SET_COLUMNS, self._x_offset, self.width)
        self._select(_SET_ROWS, self._y_offset + row.top, row.height)
        self.bus.begin(_WRITE_PIXELS)
        for line in range(0, row.height, _STRIP_LINES):
            if row.pen or not line:  # an empty row's strips are all alike
                row.paint(self._strip, -line)
            self.bus.spi.write(self._lines[min(row.height - line, _STRIP_LINES)])
        self.bus.end()

    def flush(self) -> None:
        """Nothing is held back."""

    def verify(self) -> bool:
        """Whether the controller holds the frame just drawn, as far as the wiring can tell."""
        if self.proof == "none":
            return True
        self.bus.slow_down()
        agrees = not self.status or self.read_status() & self.status_mask == self.status
        if agrees and self.proof == "pixels":
            agrees = self._holds_frame()
        self.bus.speed_up()
        return agrees

    def was_reset(self) -> bool:
        if not self.status:
            return False
        self.bus.slow_down()
        status = self.read_status()
        self.bus.speed_up()
        is_dead_line = status == 0 or status == 0xFFFFFF
        return not is_dead_line and status & self.status_mask != self.status

    def read_status(self) -> int:
        """Bits 31 to 8 of the status register, which follows one dummy bit."""
        answer = self._answer
        self.bus.read(_READ_STATUS, answer)
        return _byte_at(answer, 1) << 16 | _byte_at(answer, 9) << 8 | _byte_at(answer, 17)

    def write_pixel(self, x: int, y: int, colour: int) -> None:
        self._pixel[0] = colour & 0xFF
        self._pixel[1] = colour >> 8
        self._select_line(x, y, 1)
        self.bus.send(_WRITE_PIXELS, self._pixel)

    def read_pixel(self, x: int, y: int) -> int:
        self.read_line(x, y, self._answer)
        return self.decode(self._answer, 0)

    def read_line(self, x: int, y: int, answer: bytearray) -> None:
        """Reads from a pixel rightwards: three bytes each, after the dummy bits."""
        self._select_line(x, y, self.width - x)
        if self.read_format[2]:
            self.bus.send(_SET_FORMAT, b"\x66")
        self.bus.read(_READ_PIXELS, answer)
        if self.read_format[2]:
            self.bus.send(_SET_FORMAT, b"\x55")

    def decode(self, answer: bytearray, index: int) -> int:
        bit = self.read_format[0] + 24 * index
        first = _byte_at(answer, bit)
        last = _byte_at(answer, bit + 16)
        if self.read_format[1]:
            first, last = last, first
        green = _byte_at(answer, bit + 8) >> 2
        return first & 0xF8 | green >> 3 | (green & 7) << 13 | last >> 3 << 8

    def _holds_frame(self) -> bool:
        """Reads the first pixel drawn and the last. A panel that has stopped taking writes may
        hold this theme already, so it must also take a colour that no frame contains."""
        x, y = self.width - 1, self.height - 1
        if (
            self.read_pixel(0, 0) != self._top_colour
            or self.read_pixel(x, y) != self._bottom_colour
        ):
            return False
        witness = self._bottom_colour ^ _LOWEST_BITS
        self.write_pixel(x, y, witness)
        taken = self.read_pixel(x, y) == witness
        self.write_pixel(x, y, self._bottom_colour)
        return taken

    def _select_line(self, x: int, y: int, width: int) -> None:
        self._select(_SET_COLUMNS, self._x_offset + x, width)
        self._select(_SET_ROWS, self._y_offset + y, 1)

    def _select(self, command: int, first: int, count: int) -> None:
        span = self._span
        last = first + count - 1
        span[0] = first >> 8
        span[1] = first & 0xFF
        span[2] = last >> 8
        span[3] = last & 0xFF
        self.bus.send(command, span)


def _byte_at(answer: bytearray, bit: int) -> int:
    return (answer[bit >> 3] << 8 | answer[(bit >> 3) + 1]) >> 8 - (bit & 7) & 0xFF
