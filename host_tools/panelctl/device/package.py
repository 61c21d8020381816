"""The firmware, compiled for one board."""

import functools
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import mpy_cross

from panelctl import paths
from panelctl.device import drivers
from panelctl.errors import PanelError
from panelctl.linker import line_map
from panelctl.linker.emit import link

_PACKAGE = paths.FIRMWARE / "rhinopanel"
# By the number in bits 10 to 13 of sys.implementation._mpy.
_ARCHITECTURES = {1: "x86", 2: "x64", 10: "xtensawin", 11: "rv32imc"}


def sources() -> list[Path]:
    return sorted(_PACKAGE.rglob("*.py"))


def architecture(mpy_version: int) -> str:
    try:
        return _ARCHITECTURES[mpy_version >> 10 & 0x0F]
    except KeyError:
        raise PanelError(
            "This MicroPython cannot run the firmware's viper code. It needs an ESP32, "
            "ESP32-S3 or ESP32-C6 image, or the unix port on x86."
        ) from None


def build(architecture: str, settings: dict[str, Any]) -> dict[str, bytes]:
    """The files of /lib/rhinopanel, for a board with this settings.json.

    What depends on the settings is the drivers and the language that are installed.
    """
    return _build(architecture, _left_out(settings))


def _left_out(settings: dict[str, Any]) -> frozenset[str]:
    """Without a `device`, as for a release, whatever any device could need stays in."""
    device, board = settings.get("device"), settings.get("board")
    left_out = set()
    if board:
        left_out |= {f"drivers.{name}" for name in _modules_in("drivers") - drivers.needed(board)}
    if device:
        others = _modules_in("languages") - {device.get("language", "en")}
        left_out |= {f"languages.{name}" for name in others}
    return frozenset(left_out)


def _modules_in(folder: str) -> set[str]:
    return {path.stem for path in sources() if path.parent.name == folder} - {"__init__"}


def program(source: Path) -> str:
    """A program that imports from inside the package, as one text with all that it needs."""
    units = link({**_texts(), "__main__.py": source.read_text(encoding="utf-8")}, frozenset())
    return next(unit.code for unit in units if unit.name == "__main__")


def _texts() -> dict[str, str]:
    return {
        path.relative_to(_PACKAGE).as_posix(): path.read_text(encoding="utf-8")
        for path in sources()
    }


@functools.cache
def _build(architecture: str, left_out: frozenset[str]) -> dict[str, bytes]:
    units = link(_texts(), left_out)
    files = {line_map.FILE_NAME: line_map.write(units)}
    with tempfile.TemporaryDirectory() as folder:
        for unit in units:
            source = Path(folder, f"{unit.name}.py")
            source.write_text(unit.code, encoding="utf-8")
            files[f"{unit.name}.mpy"] = compile_file(
                source, architecture, line_map.source_name(unit)
            )
    return files


def compile_file(source: Path, architecture: str, name: str | None = None) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "compiled.mpy")
        arguments = [
            f"-march={architecture}",
            "-s",
            name or source.name,
            "-o",
            str(target),
            str(source),
        ]
        process = mpy_cross.run(*arguments, stderr=subprocess.PIPE, text=True)
        _, errors = process.communicate()
        if process.returncode:
            raise PanelError(f"{source} does not compile for {architecture}:\n{errors}")
        return target.read_bytes()
