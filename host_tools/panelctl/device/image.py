"""The MicroPython image that a board needs: checking it, naming it and writing it."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from panelctl.device.board_checks import problems
from panelctl.device.boards import Board
from panelctl.device.chips import CHIPS, MICROPYTHON_VERSION
from panelctl.errors import PanelError

_VERSION = ".".join(map(str, MICROPYTHON_VERSION))
_MPY_FORMAT, _MPY_FORMAT_MASK = 0x306, 0x3FF  # version 6.3, which mpy-cross writes


def advice(board: Board, port: str) -> str:
    family = board.firmware.partition("-")[0]
    name = f"{board.firmware}-DATE-v{_VERSION}.0.bin"
    options = f"--port {shlex.quote(port)} --board {shlex.quote(board.name)}"
    return (
        f"{board.name} needs MicroPython {_VERSION}, as the image {name}\n"
        f"from https://micropython.org/download/{family}/. Write it with:\n"
        f"  panelctl flash {options} --image FILE\n"
        "If the board held other firmware, erase it first, which deletes all that is on it:\n"
        f"  {shlex.join(_esptool(board, port))} erase-flash"
    )


def check(board: Board, port: str, survey: dict[str, Any]) -> None:
    """`survey` is what onboard/installer.py found."""
    named = re.findall(r"esp32-?((?:[schp]\d+)?)", survey["machine"].lower())
    chip = f"esp32{named[-1]}" if named else survey["machine"]
    if chip != board.chip:
        raise PanelError(
            f"The chip on {port} is an {chip}, but {board.name} has an {board.chip}. "
            "Check --port and --board; panelctl boards lists them."
        )
    version = tuple(survey["version"])
    if version < MICROPYTHON_VERSION or survey["mpy"] & _MPY_FORMAT_MASK != _MPY_FORMAT:
        raise PanelError(
            f"This board runs MicroPython {'.'.join(map(str, version))}. {advice(board, port)}"
        )
    if survey["build"] in CHIPS[chip].images:
        for problem in problems(board.model_copy(update={"firmware": survey["build"]})):
            raise PanelError(f"This board runs the wrong image ({problem}) {advice(board, port)}")


def write(board: Board, port: str, image: Path) -> None:
    """Leaves the board's files as they are."""
    if not image.is_file():
        raise PanelError(f"There is no image file {image}. {advice(board, port)}")
    offset = hex(CHIPS[board.chip].flash_offset)
    if subprocess.run([*_esptool(board, port), "write-flash", offset, image.absolute()]).returncode:
        raise PanelError(
            "esptool could not write the image. Hold the BOOT button while you plug the board in, "
            "and try again."
        )


def _esptool(board: Board, port: str) -> list[str]:
    return [sys.executable, "-m", "esptool", "--chip", board.chip, "--port", port]
