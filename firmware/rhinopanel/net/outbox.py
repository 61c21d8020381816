"""MQTT packets on their way out. Each is built whole, so it leaves in one write."""

from micropython import const

from ..wire import slot
from ..wire.writer import Writer

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from socket import socket


_CAPACITY = const(1536)  # a toolCallSubmit whose four ids are all quotes, and an ack
_PUBLISH_AT_LEAST_ONCE = b"\x32"
_PUBACK = b"\x40\x02\0\0"
_MORE_LENGTH = const(0x80)
_ROOM_FOR_LENGTH = const(3)
_LAST_PACKET_ID = const(65535)


def publish_header(topic: bytes) -> bytes:
    """All of a PUBLISH before its payload, with room for its length and id."""
    room = bytes(_ROOM_FOR_LENGTH)
    return _PUBLISH_AT_LEAST_ONCE + room + len(topic).to_bytes(2, "big") + topic + bytes(2)


class Outbox(Writer):
    def __init__(self) -> None:
        super().__init__(_CAPACITY)
        self.packet_id = 0
        self._usual_buffer = self.buffer
        self._packet_start = 0
        self._sent = 0
        self._write_end = 0

    def clear(self) -> None:
        self.buffer = self._usual_buffer  # a long question may have replaced it
        self.length = self._sent = self._write_end = 0

    def acknowledge(self, packet_id: int) -> None:
        self._put_id(_PUBACK, packet_id)

    def begin_publish(self, header: bytes) -> None:
        """`header` is from `publish_header`."""
        self.packet_id = self.packet_id % _LAST_PACKET_ID + 1  # 0 is no valid id
        self._packet_start = self.length
        self._put_id(header, self.packet_id)

    def end_publish(self) -> None:
        """Fills in the packet's length, and closes up the room that it did not need."""
        position = self._packet_start + 1
        body = position + _ROOM_FOR_LENGTH
        size = self.length - body
        while size >= _MORE_LENGTH:
            self.buffer[position] = size & 0x7F | _MORE_LENGTH
            position += 1
            size >>= 7
        self.buffer[position] = size
        position += 1
        slot.transfer(self.buffer, position, self.buffer, body, self.length)
        self.length -= body - position

    def send(self, stream: socket) -> None:
        """Writes what the stream will take now. `length` is 0 once all has gone."""
        while self._sent < self.length:
            if self._sent == self._write_end:  # TLS must be retried with the very same bytes
                self._write_end = self.length
            count = stream.write(self.buffer, self._sent, self._write_end - self._sent)  # type: ignore[call-arg]
            if not count:
                return
            self._sent += count
        self.clear()

    def _put_id(self, packet: bytes, packet_id: int) -> None:
        """`packet` ends with two bytes of room for its id."""
        self.raw(packet)
        self.buffer[self.length - 2] = packet_id >> 8
        self.buffer[self.length - 1] = packet_id & 0xFF
