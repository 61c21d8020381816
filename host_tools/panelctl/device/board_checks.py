"""Mistakes in a board file that would crash a chip or leave a panel dark."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from panelctl.device.chips import CHIPS, actual_spi_hz

if TYPE_CHECKING:
    from panelctl.device.boards import Board, Spi

_OLEDS = ("ssd1306", "sh1106")
_MEMORY = {  # columns and rows
    "ili9341": (240, 320),
    "ili9342c": (320, 240),
    "st7789": (240, 320),
    "st7735": (132, 162),
    "gc9a01": (240, 240),
    "ssd1306": (128, 64),
    "sh1106": (132, 64),
}
_INPUTS = ("spi.miso", "buttons")


def problems(board: "Board") -> Iterator[str]:
    chip = CHIPS[board.chip]
    if board.firmware not in chip.images:
        yield f"firmware: an {board.chip} takes {' or '.join(chip.images)}."
    yield from _pin_problems(board)
    yield from _panel_problems(board)
    if board.spi:
        yield from _spi_problems(board, board.spi)


def _used_pins(board: "Board") -> Iterator[tuple[str, int]]:
    tables = {
        "spi": ("sck", "mosi", "miso", "cs", "dc"),
        "i2c": ("sda", "scl"),
        "panel": ("reset", "backlight"),
    }
    for table, keys in tables.items():
        for key in keys:
            pin = getattr(getattr(board, table), key, None)
            if pin is not None:
                yield f"{table}.{key}", pin
    yield from (("hold.high", pin) for pin in board.hold.high)
    yield from (("hold.low", pin) for pin in board.hold.low)
    yield from (("buttons", pin) for pin in board.buttons)


def _pin_problems(board: "Board") -> Iterator[str]:
    chip = CHIPS[board.chip]
    reserved = {
        **chip.reserved,
        f"PSRAM under {board.firmware}": chip.images.get(board.firmware, ()),
    }
    users: dict[int, str] = {}
    for key, pin in _used_pins(board):
        owner = next((owner for owner, pins in reserved.items() if pin in pins), None)
        if pin not in chip.pins:
            yield f"{key}: an {board.chip} has no pin {pin}. Use the GPIO number."
        elif owner:
            yield f"{key}: pin {pin} belongs to {owner}. Use another."
        elif pin in chip.input_only and key not in _INPUTS:
            yield f"{key}: pin {pin} is input only, and this is an output. Use one below 34."
        elif pin in users:
            yield f"{key}: pin {pin} is used twice; {users[pin]} has it already."
        users.setdefault(pin, key)


def _panel_problems(board: "Board") -> Iterator[str]:
    panel = board.panel
    is_oled = panel.controller in _OLEDS
    if (bool(board.i2c), bool(board.spi)) != (is_oled, not is_oled):
        wanted, other = ("i2c", "spi") if is_oled else ("spi", "i2c")
        yield f"panel.controller: {panel.controller} needs an [{wanted}] table, and no [{other}]."
    columns, rows = _MEMORY[panel.controller]
    if panel.swap_axes:
        columns, rows = rows, columns
    if panel.offset[0] + panel.width > columns or panel.offset[1] + panel.height > rows:
        yield (
            f"panel: {panel.width}x{panel.height} at offset {list(panel.offset)} does not fit the "
            f"controller's {columns}x{rows}. Check width, height, offset and swap_axes."
        )
    if is_oled and (panel.swap_axes or panel.invert == "detect" or panel.round):
        yield 'panel: an OLED takes none of swap_axes, round and invert = "detect".'
    if panel.round and (panel.width != panel.height or panel.width < 200):
        yield "panel.round needs an equal width and height, of 200 or more."
    if panel.reset is None and (panel.invert == "detect" or panel.controller == "gc9a01"):
        yield 'panel.reset is missing. A gc9a01 needs it, and so does invert = "detect".'


def _spi_problems(board: "Board", spi: "Spi") -> Iterator[str]:
    chip = CHIPS[board.chip]
    if spi.id not in chip.spi_ids:
        yield f"spi.id: an {board.chip} has bus {' or '.join(map(str, chip.spi_ids))}."
    if (spi.read == "miso") != (spi.miso is not None) and spi.read != "none":
        yield 'spi: read = "miso" needs a miso pin, and read = "sda" needs miso = "none".'
    sck, mosi, miso = chip.direct_spi_pins.get(spi.id, (None, None, None))
    is_direct = (spi.sck, spi.mosi) == (sck, mosi) and spi.miso in (None, miso)
    if not is_direct and actual_spi_hz(spi.mhz) > chip.indirect_spi_hz:
        yield (
            f"spi.mhz: {spi.mhz:g} would crash a classic ESP32 on these pins. Use 26.67, or bus "
            f"{spi.id}'s direct pins: sck {sck}, mosi {mosi}, miso {miso}."
        )
