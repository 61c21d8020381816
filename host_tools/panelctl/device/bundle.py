"""Everything that goes onto a board, as file names and their contents."""

import functools
import hashlib
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import mpy_cross

from panelctl import paths
from panelctl.device import glyphs
from panelctl.device.boards import Board
from panelctl.device.config import DeviceConfig
from panelctl.errors import PanelError

SETTINGS_FORMAT = 1

# By the number in bits 10 to 13 of sys.implementation._mpy.
_ARCHITECTURES = {1: "x86", 2: "x64", 10: "xtensawin", 11: "rv32imc"}


@dataclass(frozen=True)
class Data:
    """What goes into /panel."""

    settings: bytes
    glyph_name: str
    glyphs: bytes

    def files(self) -> dict[str, bytes]:
        return {"settings.json": self.settings, self.glyph_name: self.glyphs}


def data(board: Board, config: DeviceConfig, font: Path | None = None) -> Data:
    device = config.for_firmware()
    pack = glyphs.pack_for(board, font)
    # Named after its content, so that old settings never meet a new pack.
    name = f"glyphs-{hashlib.sha256(pack).hexdigest()[:12]}.bin"
    settings = {
        "format": SETTINGS_FORMAT,
        "device": device,
        "board": board.for_firmware(),
        "glyphs": name,
    }
    return Data(json.dumps(settings, ensure_ascii=False).encode(), name, pack)


def main_script() -> bytes:
    return (paths.FIRMWARE / "main.py").read_bytes()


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


@functools.cache
def package(architecture: str) -> dict[str, bytes]:
    """The compiled firmware, by path within the rhinopanel package."""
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
