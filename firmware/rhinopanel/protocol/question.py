"""A question: checked before any of it is sent, and kept as its parts, with no copy as JSON."""

from micropython import const

from ..wire.layout import reader_for
from ..wire.writer import Writer
from .limits import QUESTION_SIZE
from .request import Request
from .routes import MESSAGE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from .sender import Sender

_MAX_PARTS = const(16)
_SHOWN_CHARACTERS = const(160)
_GAUGE_SIZE = const(64)


class Question(Request):
    """An inputSend. Raises ValueError, with the fix, for parts that cannot be sent."""

    def __init__(
        self, sender: Sender, input_id: Slot, parts: object, modalities: list[str]
    ) -> None:
        super().__init__(sender, MESSAGE)
        self._input_id = input_id
        if not isinstance(parts, list) or not 0 < len(parts) <= _MAX_PARTS:
            raise ValueError("give a list of 1 to 16 parts")
        self._parts = [_checked(part, modalities) for part in parts]
        self.shown = ""
        for part in self._parts:
            words = part.get("text") or "[%s]" % part["type"]
            self.shown = (self.shown + " " + words[:_SHOWN_CHARACTERS])[:_SHOWN_CHARACTERS].lstrip()
        gauge = _Gauge()
        self._write_parts(gauge)
        self.size = gauge.finish()

    def fits(self, modalities: list[str]) -> bool:
        return all(part["type"] in modalities for part in self._parts)

    def _write_params(self, writer: Writer) -> None:
        writer.raw('{"inputId":').value(self._input_id)
        self._write_parts(writer.raw(',"outputModalities":["text"],"contents":'))
        writer.raw("}")

    def _write_parts(self, writer: Writer) -> None:
        separator = "["
        for part in self._parts:
            writer.raw(separator).raw('{"type":').value(part["type"])
            for key in part:
                if key != "type":
                    writer.put(key, part[key])
            separator = "},"
        writer.raw("}]")


class _Gauge(Writer):
    """Counts what is written, and reads it strictly, since a MicroPython string can hold
    surrogates and overlong forms."""

    def __init__(self) -> None:
        super().__init__(_GAUGE_SIZE)
        self._total = 0
        self._reader = reader_for({})
        self._reader.start(0)

    def make_room(self, _size: int) -> None:
        self._reader.feed(self.buffer, 0, self.length)
        self._total += self.length
        self.length = 0
        if self._total > QUESTION_SIZE:
            raise ValueError("the question is too long: keep it to 4,500 bytes of JSON")

    def finish(self) -> int:
        self.make_room(0)
        if self._reader.finish():
            raise ValueError("the question is not valid UTF-8")
        return self._total


def _checked(part: object, modalities: list[str]) -> dict:
    if not isinstance(part, dict) or not all(map(_is_text, part.values())):
        raise ValueError("each part must be an object of strings, none blank")
    kind = part.get("type")
    if kind not in modalities:
        raise ValueError("a part's type must be one of: " + ", ".join(modalities))
    if sorted(part) != (["text", "type"] if kind == "text" else ["contentRef", "mimeType", "type"]):
        raise ValueError("give type and text, or type, contentRef and mimeType; no inline data")
    reference = part.get("contentRef", "")
    if "://" in reference or reference[:16].lstrip().lower().startswith(("data:", "//")):
        raise ValueError("contentRef takes a reference from the file service, not a URL or data")
    return dict(part)  # the caller may change its own


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value) and not value.isspace() and "\0" not in value
