"""What all parts of the protocol share: the way out, the time, and the session's name."""

from micropython import const

from ..wire import slot
from .envelope import ID_SIZE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from ..wire.writer import Writer
    from .ports import Listener, Outlet

# Routes. Each is a pair of topics, one up and one down.
SIGNALING = const(0)
MESSAGE = const(1)
ACTION = const(2)
CLOCK = const(3)

TOKEN_SIZE = const(28)
_ZERO = const(0x30)
_NINE = const(0x39)


class Channel:
    def __init__(self, outlet: Outlet, listener: Listener, nonce: str) -> None:
        """`nonce` is 16 random characters, which keep this boot's tokens from any other's."""
        self.outlet = outlet
        self.listener = listener
        self.now = 0  # ticks, in milliseconds
        self.session_id = slot.new(ID_SIZE)
        self._token = slot.of(nonce + "-00000000000")

    def issue(self, token: Slot) -> None:
        """Fills `token` with a value never used before, counting up as an odometer does."""
        digits = self._token
        index = len(digits) - 1
        while digits[index] == _NINE:
            digits[index] = _ZERO
            index -= 1
        digits[index] += 1
        slot.copy(token, digits)

    def open(self, route: int, token: Slot, method: str) -> Writer:
        """Starts a message. The caller adds its other keys, then calls `send`."""
        writer = self.outlet.open(route)
        return writer.raw('{"msgToken":').string(token).raw(',"method":').string(method)

    def send(self, writer: Writer) -> None:
        writer.raw("}")
        self.outlet.publish()
