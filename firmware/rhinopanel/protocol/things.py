"""The device as a thing: what it is, its properties, and the way to its actions and updates."""

from time import ticks_add, ticks_diff

import micropython
from micropython import const

from ..paging import rarely
from ..wire import slot
from .routes import PROPERTY, SERVICE
from .sender import is_accepted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..wire.writer import Writer
    from .actions import Actions
    from .ports import Getter, Handler, Message, Setter
    from .sender import Sender

_LOOK_EVERY_MS = const(500)
_RESEND_MS = const(10_000)
_MAX_SENDS = const(3)
# A packet that waits to be read holds 1.7 KB of Wi-Fi's memory, and a login brings nine. However
# slow the board is, it reads one between two ticks. So the first report waits for that many.
_LOGIN_PACKETS = const(9)

# A property is a list: its name, its getter, its setter, and the value last reported.
_NAME = const(0)
_READ = const(1)
_REPORTED = const(3)


class Things:
    def __init__(self, sender: Sender, info: bytes, on_update: Callable[[dict], None]) -> None:
        """`info` is the parameters of reportInfo, as JSON."""
        self.handlers: dict[str, Handler] = {}
        self.on_reported: Callable[[], None] | None = None  # told when reportInfo is answered
        self._sender = sender
        self._info = info
        self._on_update = on_update
        self._properties: list[list] = []
        self._actions: Actions | None = None
        self._info_sends_left = self._info_sent_at = self._looked_at = self._ticks_to_wait = 0

    @rarely
    def add_property(self, name: str, read: Getter, write: Setter | None) -> None:
        if any(known[_NAME] == name for known in self._properties):
            raise ValueError("there is already a property named " + name)
        self._properties.append([name, read, write, None])

    @rarely
    def connected(self, now: int) -> None:
        self._info_sends_left = _MAX_SENDS
        self._send_info(now)
        self._ticks_to_wait = _LOGIN_PACKETS
        self._looked_at = ticks_add(now, -_LOOK_EVERY_MS)
        for known in self._properties:
            known[_REPORTED] = None

    def tick(self, now: int) -> None:
        if self._actions and not self._actions.tick(now):
            self._actions = None
        if not self._sender.is_online or self._sender.transport.has_unsent():
            return
        if self._info_sends_left and ticks_diff(now, self._info_sent_at) >= _RESEND_MS:
            self._send_info(now)
        if self._ticks_to_wait:
            self._ticks_to_wait -= 1
        elif not 0 <= ticks_diff(now, self._looked_at) < _LOOK_EVERY_MS:
            self._looked_at = now
            self._report_changes()

    def receive(self, route: int, message: Message, now: int) -> str | None:
        if slot.holds(message.method, "reportReply"):  # a lost report is made good at a login
            return None
        return self._take(route, message, now)

    @rarely
    def _take(self, route: int, message: Message, now: int) -> str | None:
        if slot.present(message.code):
            if slot.holds(message.method, "reportInfoReply") and is_accepted(message):
                self._info_sends_left = 0
                if self.on_reported:
                    self.on_reported()
            return None
        if route >= SERVICE:
            from .services import take_notice

            return take_notice(route, message, self._sender, self._on_update)
        if not self._actions:
            from .actions import Actions

            self._actions = Actions(self._sender, self.handlers, self._properties)
        return self._actions.receive(route, message, now)

    @rarely
    def _send_info(self, now: int) -> None:
        self._info_sends_left -= 1
        self._info_sent_at = now
        sender = self._sender
        writer = sender.open(PROPERTY, sender.next_token(), "reportInfo")
        sender.send(writer.raw(',"params":').raw(self._info))

    def _report_changes(self) -> None:
        """All in one message, so that a product with many properties is sent no more answers."""
        changed = 0  # a bit for each
        for index in range(len(self._properties)):
            changed |= self._note_value(self._properties[index]) << index
        if changed:
            writer = self._sender.open(PROPERTY, self._sender.next_token(), "report")
            self._write_values(writer.raw(',"params":{'), changed)
            self._sender.send(writer.raw("}"))

    def _note_value(self, known: list) -> bool:
        """Returns whether it is new."""
        value = self._read(known)
        if value is None or value == known[_REPORTED]:
            return False
        known[_REPORTED] = int(value) if type(value) is bool else value  # as the platform has it
        return True

    def _write_values(self, writer: Writer, changed: int) -> None:
        index = 0
        while changed:
            if changed & 1:
                known = self._properties[index]
                writer.value(known[_NAME]).raw(":").value(known[_REPORTED])
                writer.raw("," if changed > 1 else "")
            changed >>= 1
            index += 1

    @micropython.native  # as bytecode, a frame with this try block comes from the heap
    def _read(self, known: list) -> object:
        try:
            return known[_READ]()
        except Exception as error:
            return self._unreadable(known, error)

    @rarely
    def _unreadable(self, known: list, error: Exception) -> None:
        if known[_REPORTED] is not type(error):  # once, and not twice a second
            known[_REPORTED] = type(error)
            self._sender.listener.raised(known[_NAME], error)
