"""The two sources of the page's picture: a virtual board's glass, and a panel's memory."""

import io
from pathlib import Path
from typing import Protocol

from panelctl.cloud.envelope import Message
from panelctl.device import picture
from panelctl.device.console import BoardConsole
from panelctl.errors import PanelError


class Picture(Protocol):
    def describe(self) -> Message:
        """A `note` on what it shows, and a `version` that is None while there is no picture."""

    def png(self) -> bytes: ...

    def refresh(self, proof: str) -> None:
        """Called when the screen has changed and come to rest. May take seconds."""


class GlassPicture:
    def __init__(self, path: Path) -> None:
        self._path = path

    def describe(self) -> Message:
        note = "A virtual board's glass, live. It is not hardware."
        return {"version": str(self._path.stat().st_mtime_ns), "note": note}

    def png(self) -> bytes:
        return self._path.read_bytes()

    def refresh(self, proof: str) -> None:
        """The virtual board keeps the file up to date."""


class MemoryPicture:
    def __init__(self, console: BoardConsole) -> None:
        self._console = console
        self._png = b""
        self._reads = 0
        self._note = "Reading the panel, which takes a few seconds."

    def describe(self) -> Message:
        return {"version": str(self._reads) if self._png else None, "note": self._note}

    def png(self) -> bytes:
        return self._png

    def refresh(self, proof: str) -> None:
        try:
            self._png = self._read(proof)
        except PanelError as error:
            # An old picture would pass for the present one. A serial tail may follow the cause.
            self._png, self._note = b"", str(error).partition("\n")[0]
        else:
            self._reads += 1
            self._note = (
                "The controller's memory, read after each change. "
                "It says nothing of the backlight or the glass."
            )

    def _read(self, proof: str) -> bytes:
        if proof != "pixels":
            raise PanelError(
                f"This panel's pixels cannot be read: its proof is {proof}. Look at the board."
            )
        content = io.BytesIO()
        picture.screenshot(self._console).save(content, "PNG")
        return content.getvalue()
