"""Hands each valid message to the part of the protocol that its topic belongs to."""

from micropython import const

from .. import reasons
from ..paging import rarely
from ..wire import slot
from .routes import MESSAGE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.reader import Reader
    from .conversation import Conversation
    from .ports import Receiver
    from .sender import Sender


class Router:
    def __init__(
        self, reader: Reader, sender: Sender, conversation: Conversation, receivers: tuple
    ) -> None:
        """`receivers` has the part for each route."""
        self.listener = sender.listener
        self._reader = reader
        self._sender = sender
        self._conversation = conversation
        self._receivers: tuple[Receiver, ...] = receivers

    @rarely
    def connected(self, now: int) -> None:
        self._sender.is_online = True
        for route, receiver in enumerate(self._receivers):
            if receiver not in self._receivers[:route]:
                receiver.connected(now)

    @rarely
    def disconnected(self, now: int) -> None:
        self._sender.is_online = False
        self._conversation.disconnected(now)

    def receive(self, route: int | None, is_retained: bool, now: int) -> None:
        """Acts on the message that has just been fed to the reader, if all of it is valid."""
        reason = self._reader.finish()
        if not reason:
            reason = reasons.RETAINED if is_retained else self._deliver(route, now)
        if reason:
            self.listener.dropped(reason)

    def _deliver(self, route: int | None, now: int) -> str | None:
        message = self._reader.slots
        if not slot.length(message.token) or not slot.length(message.method):
            return reasons.MALFORMED
        if route is None:
            return reasons.WRONG_TOPIC
        if route > MESSAGE and slot.present(message.code):
            self._sender.has_heard = True
        return self._receivers[route].receive(route, message, now)
