"""The dev kits as they are built. Board files play no part here, so a wrong one shows."""

from dataclasses import dataclass, replace

from PIL.Image import Transpose

from panelctl import terminal
from panelctl.device.boards import Board


@dataclass(frozen=True)
class Wiring:
    clock: int
    data: int
    data_out: int | None = None  # without it, an SPI panel answers on `data`
    select: int | None = None
    command: int | None = None
    reset: int | None = None
    backlight: int | None = None


@dataclass(frozen=True)
class Kit:
    chip: str
    controller: str
    wiring: Wiring
    glass: tuple[int, int, int, int]  # its first column and row in memory, and how many of each
    mounting: Transpose | None = None  # from memory to what a person sees
    blue_first: bool = False
    ips: bool = False  # such glass shows the inverse of what it is given
    round: bool = False
    address: int = 0x3C
    reset_level: int = 0
    power: tuple[int, int] | None = None  # a pin, and the level at which the panel has power
    card_select: int | None = None  # an SD card spoils reads unless this pin is high
    brightest: float = 1.0
    # Where panels of one kind differ.
    readable: bool = True
    read_dummy_bits: int | None = None
    reads_only_in_18_bits: bool = False
    reads_blue_first: bool = False


_CYD = Wiring(14, 13, 12, 15, 2, None, 21)
_PORTRAIT = (0, 0, 240, 320)
_LANDSCAPE = (0, 0, 320, 240)
_OLED = (0, 0, 128, 64)


def _small_st7789(chip: str, wiring: Wiring, power: tuple[int, int] | None = None) -> Kit:
    return Kit(
        chip, "st7789", wiring, (52, 40, 135, 240), Transpose.ROTATE_90, ips=True, power=power
    )


KITS = {
    "cyd": Kit("esp32", "ili9341", _CYD, _PORTRAIT, Transpose.TRANSPOSE, blue_first=True),
    "cyd-st7789": Kit("esp32", "st7789", _CYD, _PORTRAIT, Transpose.ROTATE_90, read_dummy_bits=16),
    "t-display": _small_st7789("esp32", Wiring(18, 19, None, 5, 16, 23, 4)),
    "m5-stickc-plus2": _small_st7789("esp32", Wiring(13, 15, None, 5, 14, 12, 27), power=(4, 1)),
    "m5-cardputer": _small_st7789("esp32s3", Wiring(36, 35, None, 37, 34, 33, 38)),
    "m5-core": Kit(
        "esp32",
        "ili9342c",
        Wiring(18, 23, None, 14, 27, 33, 32),
        _LANDSCAPE,
        blue_first=True,
        ips=True,
        card_select=4,
    ),
    "s3-box-3": Kit(
        "esp32s3",
        "ili9342c",
        Wiring(7, 6, None, 5, 4, 48, 47),
        _LANDSCAPE,
        Transpose.ROTATE_180,
        blue_first=True,
        reset_level=1,
    ),
    "waveshare-s3-lcd-128": Kit(
        "esp32s3",
        "gc9a01",
        Wiring(10, 11, None, 9, 8, 12, 40),
        (0, 0, 240, 240),
        Transpose.FLIP_LEFT_RIGHT,
        blue_first=True,
        ips=True,
        round=True,
    ),
    "waveshare-c6-lcd-147": Kit(
        "esp32c6",
        "st7789",
        Wiring(7, 6, None, 14, 15, 21, 22),
        (34, 0, 172, 320),
        Transpose.ROTATE_90,
        ips=True,
        card_select=4,
        brightest=0.5,
    ),
    "heltec-v3": Kit(
        "esp32s3", "ssd1306", Wiring(18, 17, reset=21), _OLED, Transpose.ROTATE_180, power=(36, 0)
    ),
    "devkit-ssd1306": Kit("esp32", "ssd1306", Wiring(22, 21), _OLED, Transpose.ROTATE_180),
    "devkit-sh1106": Kit("esp32", "sh1106", Wiring(22, 21), (2, 0, 128, 64), Transpose.ROTATE_180),
    "devkit-st7735": Kit(
        "esp32",
        "st7735",
        Wiring(18, 23, None, 5, 27, 33, 32),
        (0, 0, 128, 160),
        Transpose.ROTATE_270,
    ),
}

_MOUNTINGS = {  # by swap_axes, mirror_x and mirror_y
    (False, False, False): None,
    (False, True, False): Transpose.FLIP_LEFT_RIGHT,
    (False, False, True): Transpose.FLIP_TOP_BOTTOM,
    (False, True, True): Transpose.ROTATE_180,
    (True, False, False): Transpose.TRANSPOSE,
    (True, True, False): Transpose.ROTATE_90,
    (True, False, True): Transpose.ROTATE_270,
    (True, True, True): Transpose.TRANSVERSE,
}


def for_board(board: Board, memory: tuple[int, int]) -> Kit:
    """The kit that a board file is meant for. `memory` is its controller's columns and rows."""
    wiring = _wiring_of(board)
    base = KITS.get(board.extends or "")
    if base and base.controller == board.panel.controller:
        if str(board.extends).startswith("devkit"):  # wired by hand
            return replace(base, wiring=wiring)
        if wiring != base.wiring:
            terminal.note(
                f"The virtual board is wired as a {board.extends}, not as this file says."
            )
        return base
    for kit in KITS.values():
        if (kit.chip, kit.controller, kit.wiring) == (board.chip, board.panel.controller, wiring):
            return kit
    terminal.note(
        f"{board.name} is no known kit: its glass is built as its file says, right or wrong."
    )
    return _as_described(board, wiring, memory)


def _wiring_of(board: Board) -> Wiring:
    spi, panel = board.spi, board.panel
    if spi:
        return Wiring(spi.sck, spi.mosi, spi.miso, spi.cs, spi.dc, panel.reset, panel.backlight)
    assert board.i2c
    return Wiring(board.i2c.scl, board.i2c.sda, reset=panel.reset)


def _as_described(board: Board, wiring: Wiring, memory: tuple[int, int]) -> Kit:
    panel = board.panel
    (column, row), columns, rows = panel.offset, panel.width, panel.height
    if panel.swap_axes:
        column, row, columns, rows = row, column, rows, columns
    if panel.mirror_x:
        column = memory[0] - column - columns
    if panel.mirror_y:
        row = memory[1] - row - rows
    return Kit(
        board.chip,
        panel.controller,
        wiring,
        (column, row, columns, rows),
        _MOUNTINGS[panel.swap_axes, panel.mirror_x, panel.mirror_y],
        blue_first=panel.color_order == "bgr",
        ips=bool(panel.invert),
        round=panel.round,
        address=board.i2c.address if board.i2c else 0,
        reset_level=int(panel.reset_active_high),
    )
