"""Writes the parts that a product asks with, given as a list, as JSON in pieces."""

from ..wire.pieces import Pieces
from .limits import QUESTION_SIZE


def as_json(parts: object) -> list[bytes]:
    """Whatever is no list of objects of strings becomes a null, which the check refuses."""
    writer = Pieces(QUESTION_SIZE)
    if not isinstance(parts, list):
        return writer.value(None).finish()
    writer.raw("[")
    for index, part in enumerate(parts):
        writer.raw("," if index else "")
        members = part.items() if isinstance(part, dict) else ()
        opener = "{"
        for key, value in members:
            writer.raw(opener).value(str(key)).raw(":")
            writer.value(value if isinstance(value, str) else None)
            opener = ","
        writer.raw("}" if opener == "," else "null")
    return writer.raw("]").finish()
