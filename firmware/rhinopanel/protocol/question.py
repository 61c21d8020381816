"""A question, from when it is taken until the platform acknowledges it."""

from micropython import const

from .request import Request
from .routes import MESSAGE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from ..wire.writer import Writer
    from .sender import Sender


class Question(Request):
    """An inputSend. `parts` is a list of them, or of the pieces of their JSON, which it uses up.

    Raises ValueError, with the fix, for parts that cannot be sent.
    """

    def __init__(self, sender: Sender, input_id: Slot, parts: object, kinds: list[str]) -> None:
        super().__init__(sender, MESSAGE)
        self._input_id = input_id
        self._pieces = _as_json(parts)
        self._kinds, self.shown = _check(self._pieces, kinds)

    def fits(self, modalities: list[str]) -> bool:
        return all(kind in modalities for kind in self._kinds)

    def settle(self) -> None:
        super().settle()
        # The code for its reply needs the room at once. A stale word on the stack could keep the
        # list alive, so it is emptied.
        self._pieces.clear()

    def _finish(self, writer: Writer) -> None:
        writer.raw('{"inputId":').value(self._input_id)
        writer.raw(',"outputModalities":["text"],"contents":')
        self._sender.transport.publish_with(self._pieces + [b"}}"])


def _as_json(parts: object) -> list[bytes]:
    if isinstance(parts, list) and parts and all(isinstance(piece, bytes) for piece in parts):
        return parts
    from .part_list import as_json

    return as_json(parts)


def _check(pieces: list[bytes], modalities: list[str]) -> tuple[list[str], str]:
    from .parts import check  # which is then free again, while the question waits

    return check(pieces, modalities)
