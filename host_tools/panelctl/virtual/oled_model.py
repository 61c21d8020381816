"""A monochrome panel's controller, from the datasheets. It sees only what is on its bus."""

import random
from collections.abc import Callable

from PIL import Image

from panelctl.virtual.kit import Kit

COLUMNS = {"ssd1306": 128, "sh1106": 132}
ROWS = 64

_PAGES = ROWS // 8
_IS_DATA, _ONE_BYTE_ONLY = 0x40, 0x80
_SHARED_ARGUMENTS = dict.fromkeys((0x81, 0xA8, 0xD3, 0xD5, 0xD9, 0xDA, 0xDB), 1)
_ARGUMENTS = {
    "ssd1306": {**_SHARED_ARGUMENTS, 0x20: 1, 0x21: 2, 0x22: 2, 0x8D: 1, 0xAD: 1},
    "sh1106": {**_SHARED_ARGUMENTS, 0xAD: 1},
}
_ADDRESSING, _HORIZONTAL, _COLUMN_RANGE, _PAGE_RANGE = 0x20, b"\x00", 0x21, 0x22
_CHARGE_PUMP, _PUMP_ON = 0x8D, b"\x14"
_CONTRAST, _USUAL_CONTRAST = 0x81, b"\x7f"
_LAST_ROW, _ROW_WIRING, _ODD_AND_EVEN = 0xA8, 0xDA, b"\x12"
# Pairs of commands that turn one thing off and on.
_MIRROR_COLUMNS, _INVERT, _DISPLAY, _MIRROR_ROWS = (
    (0xA0, 0xA1),
    (0xA6, 0xA7),
    (0xAE, 0xAF),
    (0xC0, 0xC8),
)
_STATUS_OFF = 0x40
_STATUS_LOW_BITS = {"ssd1306": 0x03, "sh1106": 0x08}
_LIT = (222, 236, 255)


class OledModel:
    def __init__(self, kit: Kit, complain: Callable[[str], None]) -> None:
        self.stuck = False
        self.rows_written: set[int] = set()
        self.registers: dict[int, bytes] = {}
        self._name = str(kit.controller)
        self._columns = COLUMNS[self._name]
        self._glass_rows = kit.glass[3]
        self._rows_in_sequence = kit.rows_in_sequence
        self._complain = complain
        self.power_up()

    def power_up(self) -> None:
        self._memory = [bytearray(random.randbytes(self._columns)) for _ in range(_PAGES)]
        self.reset(None)

    def reset(self, _now: int | None) -> None:
        self.registers = {}
        self._switched_on: set[tuple[int, int]] = set()
        self._page = self._column = 0
        self._pending = bytearray()
        self._reads_data = False

    def write(self, transfer: bytes) -> None:
        """Over I2C, where a control byte says what follows."""
        while transfer:
            control = transfer[0]
            end = 2 if control & _ONE_BYTE_ONLY else len(transfer)
            self._reads_data = bool(control & _IS_DATA)
            self.take(transfer[1:end], is_data=self._reads_data)
            transfer = transfer[end:]

    def take(self, content: bytes, *, is_data: bool) -> None:
        for byte in content:
            (self._take_data if is_data else self._take_command)(byte)

    def brightness(self) -> float:
        if _DISPLAY not in self._switched_on:
            return 0
        return (self.registers.get(_CONTRAST, _USUAL_CONTRAST)[0] + 1) / 256

    def read(self, count: int) -> bytes:
        if not self._reads_data:
            is_off = _DISPLAY not in self._switched_on
            return bytes([_STATUS_LOW_BITS[self._name] | _STATUS_OFF * is_off]) * count
        if self._name != "sh1106":
            return b"\xff" * count
        start, self._column = self._column, self._column + count - 1
        return (b"\0" + self._memory[self._page][start : self._column]).ljust(count, b"\0")

    def picture(self) -> Image.Image:
        image = Image.new("RGB", (self._columns, self._glass_rows))
        has_voltage = self._name == "sh1106" or self.registers.get(_CHARGE_PUMP) == _PUMP_ON
        if _DISPLAY not in self._switched_on or not has_voltage:
            return image
        inverted = _INVERT in self._switched_on
        lit = bytes(
            255 * ((byte >> row % 8 & 1) ^ inverted)
            for row in self._rows_shown()
            for byte in self._memory[row // 8]
        )
        image.paste(_LIT, mask=Image.frombytes("L", image.size, lit))
        if _MIRROR_COLUMNS in self._switched_on:
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        return image

    def _rows_shown(self) -> list[int]:
        """The row of memory on each row of the glass."""
        scanned = list(range(self.registers.get(_LAST_ROW, bytes([ROWS - 1]))[0] % ROWS + 1))
        if _MIRROR_ROWS in self._switched_on:
            scanned.reverse()
        is_odd_and_even = self.registers.get(_ROW_WIRING, _ODD_AND_EVEN) == _ODD_AND_EVEN
        if is_odd_and_even == self._rows_in_sequence:
            scanned = scanned[::2] + scanned[1::2]
        return (scanned * ROWS)[: self._glass_rows]

    def _take_data(self, byte: int) -> None:
        if self._column < self._columns and not self.stuck:
            self._memory[self._page][self._column] = byte
            self.rows_written.update(range(8 * self._page, 8 * self._page + 8))
        self._column += 1
        if self._name == "ssd1306" and self._column == self._columns:
            self._column = 0
            if self.registers.get(_ADDRESSING) == _HORIZONTAL:
                self._page = (self._page + 1) % _PAGES

    def _take_command(self, byte: int) -> None:
        self._pending.append(byte)
        command, *arguments = self._pending
        if len(arguments) < _ARGUMENTS[self._name].get(command, 0):
            return
        self._pending.clear()
        if arguments:
            self.registers[command] = bytes(arguments)
            self._column = arguments[0] if command == _COLUMN_RANGE else self._column
            self._page = arguments[0] % _PAGES if command == _PAGE_RANGE else self._page
        elif command < 0x10:
            self._column = self._column & 0xF0 | command
        elif command < 0x20:
            self._column = (command & 0x0F) << 4 | self._column & 0x0F
        elif 0xB0 <= command < 0xB0 + _PAGES:
            self._page = command - 0xB0
        elif not self._flip(command) and not (0x40 <= command < 0x80 or command == 0xA4):
            self._complain(f"{self._name} has no command {command:02X}")

    def _flip(self, command: int) -> bool:
        for switch in (_MIRROR_COLUMNS, _INVERT, _DISPLAY, _MIRROR_ROWS):
            if command in switch:
                self._switched_on.discard(switch)
                if command == switch[1]:
                    self._switched_on.add(switch)
                return True
        return False
