"""What the drivers offer the screen, and ask of it. For the type checker only.

Nothing here allocates, except `restart` and `measure`. An I2C panel that is unplugged raises
OSError, from all but `set_brightness`.
"""

from typing import Protocol

from framebuf import FrameBuffer

class Row(Protocol):
    """A band of the screen, as wide as the panel."""

    top: int
    height: int
    pen: int  # 0 if all its lines are alike

    def paint(self, strip: FrameBuffer, y: int) -> None:
        """Paints the row with its top at `y`, in RGB565 with the bytes swapped."""

class Panel(Protocol):
    width: int
    height: int
    monochrome: bool
    strip_lines: int  # the height of what `paint` is given
    proof: str
    written: bool  # set when pixels are sent

    def draw(self, row: Row) -> None: ...
    def flush(self) -> None:
        """Sends what `draw` has held back."""
    def hurry(self) -> None:
        """Call it before drawing that someone waits for."""
    def rest(self) -> None:
        """Call it once such drawing is over. Until then `was_reset` may not be able to look."""
    def verify(self) -> bool:
        """Whether the controller holds the whole frame just drawn, as far as `proof` can tell."""
    def was_reset(self) -> bool: ...
    def configure(self) -> None:
        """Sends the set-up again, without a flicker."""
    def restart(self) -> None:
        """Resets the controller and sets it up. Its picture is lost."""
    def set_brightness(self, percent: int) -> None:
        """0 is dark, as the panel is at first."""

class Light(Protocol):
    def set(self, percent: int) -> None: ...

class OledBus(Protocol):
    header_size: int  # how many bytes it needs spare at the start of each transfer

    def send(self, kind: int, transfer: bytearray | memoryview) -> None: ...
    def read(self, kind: int, answer: bytearray) -> None: ...

class TouchChip(Protocol):
    def is_pressed(self) -> bool: ...
    def measure(self) -> tuple[int, int] | None:
        """In the chip's own units. None if the reading is not to be trusted."""
