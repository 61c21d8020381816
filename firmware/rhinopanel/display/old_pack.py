"""Loads the reader of RPG1 packs. Start-up code cannot: what that imports stays in memory."""

from micropython import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from io import FileIO

    from .glyphs import Glyphs


def open_old(file: FileIO) -> Glyphs:
    """The file is past its first four bytes."""
    from .old_glyphs import OldGlyphs

    return OldGlyphs(file)
