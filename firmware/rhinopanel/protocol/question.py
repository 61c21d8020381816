"""Checks the parts of a question before any of it is sent."""

import json

from micropython import const

from ..wire.reader import BARE_SIZE, Reader
from ..wire.slot import size_in_bytes

_MAX_PARTS = const(16)
_MAX_JSON_BYTES = const(4500)  # a few copies of this must fit the heap
_FILE_KEYS = ["contentRef", "mimeType", "type"]


def check(parts: object, modalities: list[str]) -> str:
    """Returns the question as the screen shows it, or raises ValueError with the fix."""
    if not isinstance(parts, list) or not 0 < len(parts) <= _MAX_PARTS:
        raise ValueError("give a list of 1 to 16 parts")
    words = []
    for part in parts:
        if not isinstance(part, dict) or not all(_is_text(value) for value in part.values()):
            raise ValueError("each part must be an object of strings, none blank")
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
        words.append(part.get("text") or "[%s]" % kind)
    _check_encoding(parts)
    return " ".join(words)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _check_encoding(parts: list) -> None:
    try:
        document = json.dumps(parts)
        size = size_in_bytes(document)
    except MemoryError:
        size = _MAX_JSON_BYTES + 1
    if size > _MAX_JSON_BYTES:
        raise ValueError("the question is too long: keep it to 4,500 bytes of JSON")
    # A MicroPython string can hold surrogates and overlong forms, which the platform refuses.
    reader = Reader(BARE_SIZE)
    reader.start(size)
    reader.feed(document, 0, size)
    if reader.finish():
        raise ValueError("the question is not valid UTF-8")
