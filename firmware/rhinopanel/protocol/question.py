"""A question, from when it is taken until the platform acknowledges it."""

from micropython import const

from ..wire.pieces import Pieces
from .limits import QUESTION_SIZE
from .request import Request
from .routes import MESSAGE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..wire.slot import Slot
    from ..wire.writer import Writer
    from .sender import Sender


class Question(Request):
    """An inputSend. `parts` is a list, or a tuple with its JSON in pieces.

    Raises ValueError, with the fix, for parts that cannot be sent.
    """

    def __init__(self, sender: Sender, input_id: Slot, parts: Any, kinds: list[str]) -> None:
        super().__init__(sender, MESSAGE)
        self._input_id = input_id
        self._pieces: tuple = parts if _is_json(parts) else _as_json(parts)
        self._kinds, self.shown = _check(self._pieces, kinds)

    def fits(self, modalities: list[str]) -> bool:
        return all(kind in modalities for kind in self._kinds)

    def settle(self) -> None:
        super().settle()
        self._pieces = ()  # at once, as the code for its reply is about to need the room

    def _finish(self, writer: Writer) -> None:
        writer.raw('{"inputId":').value(self._input_id)
        writer.raw(',"outputModalities":["text"],"contents":')
        self._sender.transport.publish_with(self._pieces + (b"}}",))


def _check(pieces: tuple, modalities: list[str]) -> tuple[list[str], str]:
    from .parts import check  # which is then free again, while the question waits

    return check(pieces, modalities)


def _is_json(parts: object) -> bool:
    return isinstance(parts, tuple) and all(isinstance(piece, bytes) for piece in parts)


def _as_json(parts: object) -> tuple:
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
