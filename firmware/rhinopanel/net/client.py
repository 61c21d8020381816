"""umqtt.simple, taught not to wait.

The stock client opens the socket and writes CONNECT and SUBSCRIBE, then blocks on the answer
with no limit that holds on an ESP32. This subclass gives it a socket that never blocks and
that writes to the link's outbox. Where the client would start to wait, it is stopped, and
the link reads the answer when it comes.
"""

import errno
import socket

from micropython import const
from umqtt.simple import MQTTClient

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .outbox import Outbox


class _WouldWaitError(Exception):
    pass


class _QueuingSocket:
    def __init__(self, raw: socket.socket, outbox: Outbox) -> None:
        self.raw = raw
        self._outbox = outbox

    def settimeout(self, _: float | None) -> None:
        """The dialler keeps the time."""

    def connect(self, address: tuple[str, int]) -> None:
        self.raw.setblocking(False)
        self.raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            self.raw.connect(address)
        except OSError as error:
            if error.errno != errno.EINPROGRESS:
                raise

    def write(self, content: bytes | str, size: int | None = None) -> None:
        self._outbox.raw(content[:size])

    def read(self, _: int) -> bytes:
        raise _WouldWaitError


class Client(MQTTClient):
    def __init__(self, outbox: Outbox, *arguments: Any) -> None:
        self._outbox = outbox
        super().__init__(*arguments)
        self.set_callback(print)  # never called, but subscribe insists on one

    @property
    def sock(self) -> Any:
        return self._socket

    @sock.setter
    def sock(self, raw: Any) -> None:
        self._socket = raw and _QueuingSocket(raw, self._outbox)

    def wait_msg(self) -> None:
        raise _WouldWaitError

    def queue_connect(self) -> socket.socket:
        """Returns the socket, which is still connecting."""
        try:
            self.connect(clean_session=True)
        except _WouldWaitError:
            pass
        except OSError:
            if self.sock:
                self.sock.raw.close()  # an ESP32 has only ten sockets
            raise
        return self.sock.raw

    def queue_subscribe(self, topic: bytes) -> int:
        """Returns the packet id that the SUBACK will carry."""
        try:
            self.subscribe(topic, qos=1)
        except _WouldWaitError:
            pass
        return self.pid
