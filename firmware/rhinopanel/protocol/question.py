"""Checks the parts of a question before any of it is sent."""

import json

from micropython import const

from ..wire.reader import BARE_SIZE, Reader
from ..wire.slot import size_in_bytes

_MAX_PARTS = const(16)
_MAX_CHARACTERS = const(8000)
_FILE_KEYS = ["contentRef", "mimeType", "type"]


def check(parts: object, modalities: list[str]) -> str:
    """Returns the question as the screen shows it, or raises ValueError with the fix."""
    if not isinstance(parts, list) or not 0 < len(parts) <= _MAX_PARTS:
        raise ValueError("give a list of 1 to 16 parts")
    words = []
    size = 0
    for part in parts:
        if not isinstance(part, dict) or not all(_is_text(value) for value in part.values()):
            raise ValueError("each part must be an object of UTF-8 strings, none blank")
        kind = part.get("type")
        if kind not in modalities:
            raise ValueError("a part's type must be one of: " + ", ".join(modalities))
        if sorted(part) != (["text", "type"] if kind == "text" else _FILE_KEYS):
            raise ValueError("give type and text, or type, contentRef and mimeType; no inline data")
        reference = part.get("contentRef", "").strip().lower()
        if "://" in reference or reference.startswith(("data:", "//")):
            raise ValueError(
                "contentRef takes a reference from the file service, not a URL or data"
            )
        size += sum(len(part[key]) for key in part if key != "type")
        words.append(part.get("text") or "[%s]" % kind)
    if size > _MAX_CHARACTERS:
        raise ValueError("the question is too long: keep it to 8,000 characters")
    return " ".join(words)


def _is_text(value: object) -> bool:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        return False
    # A MicroPython string can hold surrogates and overlong forms, which the platform refuses.
    document = json.dumps(value)
    reader = Reader(BARE_SIZE)
    reader.start(0)
    reader.feed(document, 0, size_in_bytes(document))
    return reader.finish() is None
