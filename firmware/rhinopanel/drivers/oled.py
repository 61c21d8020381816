"""One driver for the I2C monochrome controllers. startup/oled.py tells it what differs."""

from time import sleep_ms

from framebuf import MONO_VLSB, FrameBuffer
from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import I2C, Pin

    from ..display.row import Row

_COMMANDS = const(0x00)  # the first byte of a transfer says what the rest is
_DATA = const(0x40)
_SET_LOW_COLUMN = const(0x00)
_SET_HIGH_COLUMN = const(0x10)
_SET_PAGE = const(0xB0)
_STATUS_DISPLAY_OFF = const(0x40)
_RESET_MS = const(10)


class Oled:
    """Keeps the whole frame, which is 1 KB, and sends the pages that change.

    Each transfer lies ready in one buffer, because `writevto` allocates on an ESP32.
    """

    def __init__(self, bus: I2C, address: int, panel: dict, reset: Pin | None) -> None:
        self.width = panel["width"]
        self.height = panel["height"]
        self.proof = "none"
        self.written = False
        self.script = b""
        self._lost = True  # not set up, or it has missed a transfer and may have lost power
        self.bus = bus
        self._address = address
        self._reset = reset
        self._reset_level = int(panel["reset_active_high"])
        self._first_column = panel["offset"][0]
        stride = 1 + self.width
        pixels = memoryview(bytearray((bytes([_DATA]) + bytes(self.width)) * (self.height // 8)))
        self._frame = FrameBuffer(pixels[1:], self.width, self.height, MONO_VLSB, stride)
        self._pages = [pixels[at : at + stride] for at in range(0, len(pixels), stride)]
        self._changed_pages = -1  # a bit each; at first, all
        self._page_address = bytearray([_COMMANDS, 0, 0, 0])
        self._column_address = memoryview(self._page_address)[:3]
        self._witness = bytearray([_DATA, 0x5A])
        self._byte = bytearray(1)
        self._answer = bytearray(3)

    def restart(self) -> None:
        if self._reset:
            self._reset(self._reset_level)
            sleep_ms(_RESET_MS)
            self._reset(not self._reset_level)
            sleep_ms(_RESET_MS)
        self.command(self.script)
        self._lost = False

    def command(self, commands: bytes) -> None:
        self._send(bytes([_COMMANDS]) + commands)

    def draw(self, row: Row) -> None:
        row.paint(self._frame, row.top)
        for page in range(row.top // 8, (row.top + row.height + 7) // 8):
            self._changed_pages |= 1 << page

    def flush(self) -> None:
        for page in range(len(self._pages)):
            if self._changed_pages >> page & 1:
                self._aim(page, self._first_column)
                self._send(self._page_address)
                self.written = True
                self._send(self._pages[page])
        self._changed_pages = 0

    def verify(self) -> bool:
        """Call it straight after a whole frame. A missing ACK has raised OSError by now."""
        if self.proof == "pixels" and not self.holds_frame():
            return False
        return not self.was_reset()

    def was_reset(self) -> bool:
        has_status = self.proof == "pixels" or self.proof == "registers"
        return self._lost or (has_status and self.is_off())

    def is_off(self) -> bool:
        self._read(_COMMANDS, self._byte)
        return self._byte[0] & _STATUS_DISPLAY_OFF != 0

    def holds_frame(self) -> bool:
        """A frame is all zeros or ones at its edge, as a dead line is. So a witness goes into
        the next column, which is off the glass, and differs from the last one read there."""
        self._send(self._witness)
        self._aim(0, self._first_column + self.width - 1)
        self._send(self._column_address)
        self._read(_DATA, self._answer)  # a dummy byte, the frame's last, the witness
        if self._answer[1] != self._pages[-1][-1] or self._answer[2] != self._witness[1]:
            return False
        self._witness[1] ^= 0xFF
        return True

    def read_page(self, page: int, answer: bytearray) -> None:
        """The first byte of the answer is a dummy."""
        self._aim(page, self._first_column)
        self._send(self._page_address)
        self._read(_DATA, answer)

    def _aim(self, page: int, column: int) -> None:
        self._page_address[1] = _SET_LOW_COLUMN | column & 15
        self._page_address[2] = _SET_HIGH_COLUMN | column >> 4
        self._page_address[3] = _SET_PAGE | page

    def _send(self, transfer: bytes | bytearray | memoryview) -> None:
        was_lost, self._lost = self._lost, True
        self.bus.writeto(self._address, transfer)
        self._lost = was_lost

    def _read(self, control: int, answer: bytearray) -> None:
        self._byte[0] = control
        self._send(self._byte)
        self.bus.readfrom_into(self._address, answer)
