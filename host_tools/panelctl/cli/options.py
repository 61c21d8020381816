"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_CONFIG = Path("device.toml")

Port = Annotated[
    str | None, Option("--port", help="The board's serial port. By default, the only one on USB.")
]
BoardName = Annotated[
    str, Option("--board", help="A name from `panelctl boards`, or the path of a board file.")
]
ConfigFile = Annotated[Path, Option("--config", help="The device's settings.")]
Font = Annotated[
    Path | None, Option("--font", help="A TTF or OTF file to use instead of Noto Sans.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
