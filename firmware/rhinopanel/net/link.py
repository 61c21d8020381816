"""The MQTT connection once it has been dialled: it never waits and never allocates.

Nothing here waits for a PUBACK. TCP delivers a packet or breaks, a clean session keeps
nothing for a resend, and the protocol above has its own acks.
"""

from select import POLLIN, POLLOUT
from time import ticks_diff

import micropython
from micropython import const

from ..wire import slot
from .outbox import Outbox, publish_header
from .receiver import PUBLISH, Receiver

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from select import poll
    from socket import socket

    from ..wire.reader import Reader

# In the order of the protocol's routes. A platform may refuse all but the first two.
_TOPICS = ("$thing/%s/signaling/", "$thing/%s/message/", "$thing/%s/action/", "$ext/%s/ntp/")
_CHUNK_SIZE = const(512)
_RETAIN = const(0x01)
_QOS_BITS = const(0x06)
_PINGREQ = b"\xc0\0"
_PINGS_PER_KEEPALIVE = const(3)


class Link:
    def __init__(self, poller: poll, reader: Reader, device: str, keepalive_ms: int) -> None:
        """`device` is the end of every topic: the product id, a slash and the device name."""
        self.stream: socket | None = None
        self.down_topics = [(topic % "down" + device).encode() for topic in _TOPICS]
        self.outbox = Outbox()
        self.on_message: Callable[[int | None, bool], None] | None = None
        self.on_packet: Callable[[int, int], None] | None = None  # any other packet, while dialling
        self.failure: tuple[str, str] | None = None  # the step and the problem
        self._headers = [publish_header((topic % "up" + device).encode()) for topic in _TOPICS]
        self._poller = poller
        self._receiver = Receiver(reader, len(self.down_topics[0]))
        self._chunk = bytearray(_CHUNK_SIZE)
        self._position = self._end = 0
        self._events = 0
        self._keepalive_ms = keepalive_ms
        self._heard = False
        self._heard_at = self._pinged_at = 0

    def attach(self, stream: socket, carrier: socket) -> None:
        """Takes over a stream that is still connecting. The outbox goes once it can.

        `carrier` is the socket under it, which TLS leaves open after a failed handshake.
        """
        self.stream = stream
        self._carrier = carrier
        self._receiver.reset()
        self._events = POLLOUT
        self._poller.register(stream, POLLOUT)

    def drop(self, step: str, problem: str) -> None:
        self.failure = self.failure or (step, problem)
        if self.stream:
            self._poller.unregister(self.stream)
            self.stream.close()
            self._carrier.close()
            self.stream = None
        self._position = self._end = 0
        self.outbox.clear()

    def open(self, route: int) -> Outbox:
        self.outbox.begin_publish(self._headers[route])
        return self.outbox

    def publish(self) -> None:
        self.outbox.end_publish()
        self.flush()

    def flush(self) -> None:
        self._attempt(Link._write)
        if not self.stream:
            self.outbox.clear()
            return
        # While output is stuck, input stays unread: TCP then slows the sender down.
        events = POLLOUT if self.outbox.length else POLLIN
        if events != self._events:
            self._events = events
            self._poller.modify(self.stream, events)

    def has_backlog(self) -> bool:
        """Whether `service` has input to go on with, which a poll would not report."""
        return self._position < self._end and not self.outbox.length

    def service(self) -> None:
        """Takes in at most one message, so that a flood cannot starve the rest of the loop."""
        if self.outbox.length:
            self.flush()
            return
        self._attempt(Link._read)
        if self.stream and self._receiver.complete:
            self._dispatch()
        self.flush()

    def tick(self, now: int) -> None:
        """Pings, and notices a link that has gone quiet without closing."""
        if self._heard:
            self._heard = False
            self._heard_at = now
        if ticks_diff(now, self._heard_at) >= self._keepalive_ms:
            self.drop("broker", "The broker stopped answering.")
        elif not 0 <= ticks_diff(now, self._pinged_at) < self._keepalive_ms // _PINGS_PER_KEEPALIVE:
            self._pinged_at = now
            self.outbox.raw(_PINGREQ)
            self.flush()

    @micropython.native  # as bytecode, `except ... as` needs a frame from the heap
    def _attempt(self, operation: "Callable[[Link, socket], None]") -> None:
        try:
            if self.stream:
                operation(self, self.stream)
        except Exception as error:
            self._fail(error)

    def _write(self, stream: socket) -> None:
        self.outbox.send(stream)

    def _read(self, stream: socket) -> None:
        if self._position == self._end:
            count = stream.readinto(self._chunk)
            if count == 0:
                self.drop("broker", "The broker closed the connection.")
            self._position = 0
            self._end = count or 0
        if self._position < self._end:
            self._heard = True
        self._position = self._receiver.feed(self._chunk, self._position, self._end)

    def _dispatch(self) -> None:
        packet = self._receiver
        if packet.header >> 4 != PUBLISH:
            if self.on_packet:
                self.on_packet(packet.header >> 4, packet.value)
            return
        if packet.header & _QOS_BITS:
            self.outbox.acknowledge(packet.value)  # leaves with the answer, in one write
        if self.on_message:
            self.on_message(self._route(), packet.header & _RETAIN != 0)

    def _route(self) -> int | None:
        for route in range(len(self.down_topics)):
            if slot.holds(self._receiver.topic, self.down_topics[route]):
                return route
        return None

    def _fail(self, error: Exception) -> None:
        # mbedTLS and the receiver raise ValueError. Anything else is no fault of the network.
        if not isinstance(error, (OSError, ValueError)):
            raise error
        cause = str(error).strip()
        if "certificate" in cause.lower():
            self.drop("tls", "The broker's certificate was refused: " + cause)
        else:
            self.drop("broker", "The connection to the broker failed: %s." % cause)
