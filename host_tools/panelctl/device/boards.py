"""Board files: finding them, following `extends`, and their form."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from panelctl import paths
from panelctl.device import toml_file
from panelctl.device.board_checks import problems
from panelctl.device.chips import CHIPS, actual_spi_hz
from panelctl.device.config import Proof
from panelctl.device.toml_file import AnyCase, Flag, Number, Table, Trimmed
from panelctl.errors import PanelError

DEFAULT_BOARD = "cyd"

TftController = Literal["ili9341", "ili9342c", "st7789", "st7735", "gc9a01"]
OledController = Literal["ssd1306", "sh1106"]


def _none_by_name(value: object) -> object:
    """TOML has no null, and a file that extends another may need to take a pin away."""
    return None if isinstance(value, str) and value.strip().lower() == "none" else value


def _inversion(value: object) -> object:
    word = value.strip().lower() if isinstance(value, str) else value
    return {"true": True, "false": False}.get(word, word) if isinstance(word, str) else word


def _commands(text: str) -> str:
    if not all(
        re.fullmatch(r"([0-9a-fA-F]{2})*", part) for part in text.replace(" ", "").split(",")
    ):
        raise ValueError('must be commands in hexadecimal, such as "C0 1212, C1 03"')
    return text


OptionalPin = Annotated[Number | None, BeforeValidator(_none_by_name)]
Offset = Annotated[Number, Field(ge=0)]


class Spi(Table):
    id: Number
    mhz: Annotated[float, Field(ge=0.1, le=80)]
    sck: Number
    mosi: Number
    miso: OptionalPin = None
    cs: Number
    dc: Number
    read: Annotated[Literal["miso", "sda", "none"], AnyCase]


class I2c(Table):
    sda: Number
    scl: Number
    address: Annotated[Number, Field(ge=0x08, le=0x77)] = 0x3C
    khz: Annotated[Number, Field(ge=10, le=400)] = 400


class Panel(Table):
    controller: Annotated[Literal[TftController, OledController], AnyCase]
    width: Annotated[Number, Field(ge=64)]
    height: Annotated[Number, Field(ge=64)]
    offset: tuple[Offset, Offset] = (0, 0)
    round: Flag = False
    swap_axes: Flag = False
    mirror_x: Flag = False
    mirror_y: Flag = False
    color_order: Annotated[Literal["rgb", "bgr"], AnyCase] = "rgb"
    invert: Annotated[Literal[True, False, "detect"], BeforeValidator(_inversion)] = False
    reset: OptionalPin = None
    reset_active_high: Flag = False
    backlight: OptionalPin = None
    brightness: Annotated[Number, Field(ge=1, le=100)] = 100
    setup: Annotated[Trimmed, AfterValidator(_commands)] = ""
    lookalikes: Annotated[dict[TftController, str] | None, BeforeValidator(_none_by_name)] = None


class Hold(Table):
    high: list[Number] = []
    low: list[Number] = []


class Board(Table):
    name: str
    extends: str | None = None  # the shipped board that this one is, or descends from
    title: Trimmed = ""
    chip: Annotated[Literal["esp32", "esp32s3", "esp32c6"], AnyCase]
    firmware: Annotated[Trimmed, AfterValidator(str.upper)]
    buttons: list[Number] = []
    sources: list[str] = []
    unconfirmed: list[str] = []
    spi: Spi | None = None
    i2c: I2c | None = None
    panel: Panel
    hold: Hold = Hold()

    @property
    def proof(self) -> Proof:
        """The best that this wiring can give. The board's self-test has the last word."""
        if self.spi and self.spi.read == "none":
            return "none"
        return "registers" if self.panel.controller in ("gc9a01", "ssd1306") else "pixels"

    def for_firmware(self) -> dict[str, Any]:
        """The `board` part of settings.json."""
        panel = self.panel.model_dump()
        lookalikes = self.panel.lookalikes or {}
        panel["lookalikes"] = {k: v for k, v in lookalikes.items() if k != self.panel.controller}
        input_only = CHIPS[self.chip].input_only  # such pins have no pull-up either
        spi, i2c = self.spi, self.i2c
        return {
            "name": self.name,
            "panel": panel,
            "spi": spi and {**spi.model_dump(exclude={"mhz"}), "hz": actual_spi_hz(spi.mhz)},
            "i2c": i2c and {**i2c.model_dump(exclude={"khz"}), "hz": i2c.khz * 1000},
            "hold": self.hold.model_dump(),
            "buttons": [{"pin": pin, "pull_up": pin not in input_only} for pin in self.buttons],
        }


def names() -> list[str]:
    return sorted(path.stem for path in paths.BOARDS.glob("*.toml"))


def load(name_or_path: str) -> Board:
    """A shipped board by its name, or any board by the path of its file."""
    path = _locate(name_or_path, Path())
    board = toml_file.validate(Board, {**_read(path, []), "name": path.stem}, path)
    found = "".join(f"\n  {problem}" for problem in problems(board))
    if found:
        raise PanelError(f"{path} needs a change:{found}")
    return board


def _locate(name_or_path: str, folder: Path) -> Path:
    name = name_or_path.strip().lower().replace("_", "-")
    if name in names():
        return paths.BOARDS / f"{name}.toml"
    path = folder / name_or_path.strip()
    if path.is_file() or name.endswith(".toml"):
        return path
    suggestion = toml_file.nearest(name, names())
    raise PanelError(f"There is no board named {name_or_path}. {suggestion}")


def _read(path: Path, descendants: list[Path]) -> dict[str, Any]:
    if path.resolve() in descendants:
        raise PanelError(f"{path} extends itself, directly or through other files.")
    content = toml_file.read(path)
    if "extends" in content:
        parent = _locate(str(content.pop("extends")), path.parent)
        content = _merge(_read(parent, [*descendants, path.resolve()]), content)
    if path.resolve().parent == paths.BOARDS:
        content["extends"] = path.stem
    return content


def _merge(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    merged = dict(parent)
    for key, value in child.items():
        both_tables = isinstance(value, dict) and isinstance(parent.get(key), dict)
        merged[key] = _merge(parent[key], value) if both_tables else value
    return merged
