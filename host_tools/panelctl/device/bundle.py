"""Everything that goes onto a board, as file names and their contents."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from panelctl import paths
from panelctl.device import glyphs, package
from panelctl.device.boards import Board
from panelctl.device.config import DeviceConfig

SETTINGS_FORMAT = 1


@dataclass(frozen=True)
class Data:
    """What goes into /panel."""

    settings: bytes
    glyph_name: str
    glyphs: bytes

    def files(self) -> dict[str, bytes]:
        return {"settings.json": self.settings, self.glyph_name: self.glyphs}

    def firmware(self, architecture: str) -> dict[str, bytes]:
        """The files of /lib/rhinopanel that go with these settings."""
        return package.build(architecture, json.loads(self.settings))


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
