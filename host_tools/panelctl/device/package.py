"""The firmware, compiled for one board."""

import functools
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import mpy_cross

from panelctl import paths
from panelctl.errors import PanelError

# By the number in bits 10 to 13 of sys.implementation._mpy.
_ARCHITECTURES = {1: "x86", 2: "x64", 10: "xtensawin", 11: "rv32imc"}


def sources() -> list[Path]:
    return sorted((paths.FIRMWARE / "rhinopanel").rglob("*.py"))


def architecture(mpy_version: int) -> str:
    try:
        return _ARCHITECTURES[mpy_version >> 10 & 0x0F]
    except KeyError:
        raise PanelError(
            "This MicroPython cannot run the firmware's viper code. It needs an ESP32, "
            "ESP32-S3 or ESP32-C6 image, or the unix port on x86."
        ) from None


def build(architecture: str, settings: dict[str, Any]) -> dict[str, bytes]:
    """The files of /lib/rhinopanel, for a board with this settings.json."""
    return _compile_all(architecture)


@functools.cache
def _compile_all(architecture: str) -> dict[str, bytes]:
    root = paths.FIRMWARE / "rhinopanel"
    return {
        source.relative_to(root).with_suffix(".mpy").as_posix(): compile_file(source, architecture)
        for source in sources()
    }


def compile_file(source: Path, architecture: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "compiled.mpy")
        arguments = [f"-march={architecture}", "-s", source.name, "-o", str(target), str(source)]
        process = mpy_cross.run(*arguments, stderr=subprocess.PIPE, text=True)
        _, errors = process.communicate()
        if process.returncode:
            raise PanelError(f"{source} does not compile for {architecture}:\n{errors}")
        return target.read_bytes()
