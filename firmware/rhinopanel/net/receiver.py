"""Takes MQTT 3.1.1 packets apart as their bytes arrive, and holds none of them whole."""

from micropython import const

from ..wire import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.reader import Reader

PUBLISH = const(3)
_QOS_BITS = const(0x06)
_MORE_LENGTH = const(0x80)
_LAST_LENGTH_SHIFT = const(21)

# Which part of a packet comes next.
_HEADER = const(0)
_LENGTH = const(1)
_TOPIC_LENGTH = const(2)
_TOPIC = const(3)
_PACKET_ID = const(4)
_PAYLOAD = const(5)
_BODY = const(6)  # of any packet but PUBLISH


class Receiver:
    """After `feed` sets `complete`, the attributes describe one packet."""

    def __init__(self, reader: Reader, longest_topic: int) -> None:
        self.topic = slot.new(longest_topic)
        self.complete = False
        self.header = 0
        self.value = 0  # a PUBLISH's packet id, or the last three bytes of another packet
        self._reader = reader
        self._part = _HEADER
        self._part_left = 0
        self._packet_left = 0

    def reset(self) -> None:
        self._part = _HEADER

    def feed(self, chunk: bytearray, position: int, end: int) -> int:
        """Reads up to the end of a packet, and returns the position after what it read."""
        self.complete = False
        while position < end and not self.complete:
            if self._part == _PAYLOAD or self._part == _TOPIC:
                position = self._take_run(chunk, position, end)
            else:
                self._take_byte(chunk[position])
                position += 1
            while self._part > _LENGTH and not self._part_left:
                self._next_part()
        return position

    def _take_run(self, chunk: bytearray, start: int, end: int) -> int:
        end = min(end, start + self._part_left)
        if self._part == _PAYLOAD:
            self._reader.feed(chunk, start, end)
        else:
            slot.append(self.topic, chunk, start, end)
        self._part_left -= end - start
        return end

    def _take_byte(self, byte: int) -> None:
        if self._part == _HEADER:
            self.header = byte
            self._part = _LENGTH
            self._packet_left = self.value = 0
        elif self._part == _LENGTH:  # seven bits a byte, lowest first; `value` is the shift
            self._packet_left |= (byte & ~_MORE_LENGTH) << self.value
            if byte < _MORE_LENGTH:
                self._next_part()
            elif self.value == _LAST_LENGTH_SHIFT:
                raise ValueError("packet length")
            else:
                self.value += 7
        else:
            self.value = (self.value & 0xFFFF) << 8 | byte
            self._part_left -= 1

    def _next_part(self) -> None:
        part = self._part
        size = self._packet_left
        if part >= _PAYLOAD:
            self._part = _HEADER
            self.complete = True
            return
        if part == _PACKET_ID:
            self._reader.start(size)
        elif part == _TOPIC:
            size = 2 if self.header & _QOS_BITS else 0
        elif part == _TOPIC_LENGTH:
            size = self.value
            slot.clear(self.topic)
        elif self.header >> 4 == PUBLISH:
            size = 2
        else:
            part = _BODY - 1
        if size > self._packet_left:
            raise ValueError("packet too short")
        if part != _PACKET_ID:
            self.value = 0
        self._part = part + 1
        self._part_left = size
        self._packet_left -= size
