"""The way out that all parts of the protocol share, and the tokens that name their requests."""

from micropython import const

from ..wire import slot
from .limits import ID_SIZE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from ..wire.writer import Writer
    from .ports import Listener, Message, Transport

TOKEN_SIZE = const(28)
_OK = const(200)
_ZERO = const(0x30)
_NINE = const(0x39)


def is_accepted(answer: Message) -> bool:
    return slot.number(answer.code) == _OK


class Sender:
    def __init__(self, transport: Transport, listener: Listener, nonce: str) -> None:
        """`nonce` is 16 random characters, which keep this boot's tokens from any other's."""
        self.transport = transport
        self.listener = listener
        self.is_online = False
        self.has_heard = False  # set by any answer from outside the conversation
        self.session_id = slot.new(ID_SIZE)
        self._token = slot.new(TOKEN_SIZE)
        slot.fill(self._token, nonce + "-00000000000")

    def next_token(self) -> Slot:
        """A value never used before, counted up as an odometer does. The next overwrites it."""
        digits = self._token
        index = len(digits) - 1
        while digits[index] == _NINE:
            digits[index] = _ZERO
            index -= 1
        digits[index] += 1
        return digits

    def open(self, route: int, token: Slot | str, method: str) -> Writer:
        """Starts a message. The caller adds its other members, then calls `send`."""
        writer = self.transport.open(route)
        return writer.raw('{"msgToken":').value(token).put("method", method)

    def send(self, writer: Writer) -> None:
        writer.raw("}")
        self.transport.publish()
