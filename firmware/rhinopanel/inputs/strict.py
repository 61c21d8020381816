"""Checks the JSON of a `send` line, since `json` takes broken text and splits escaped emoji."""

from micropython import const

from ..wire import slot
from ..wire.layout import reader_for
from ..wire.reader import ARRAY

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot


def compact(text: str) -> Slot:
    """A list as JSON that `json` reads correctly. It is never longer than the text."""
    size = slot.size_in_bytes(text)
    reader = reader_for(("parts", ARRAY, size + 1))
    reader.start(size)
    reader.feed(text, 0, size)
    if reader.finish() or not slot.present(reader.slots.parts):
        raise ValueError("send needs a list of parts, as JSON in UTF-8")
    return reader.slots.parts
