"""Takes MQTT 3.1.1 packets apart as their bytes arrive, and holds none of them whole."""

import micropython
from micropython import const

from ..wire import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from viper import object, ptr8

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
_DONE = const(6)
_BODY = const(7)  # of any packet but PUBLISH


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

    @micropython.viper
    def feed(self, chunk: object, position: int, end: int) -> int:
        """Reads up to the end of a packet, and returns the position after what it read."""
        source = ptr8(chunk)
        part = int(self._part)
        part_left = int(self._part_left)
        packet_left = int(self._packet_left)
        value = int(self.value)
        while position < end and part != _DONE:
            if part == _PAYLOAD or part == _TOPIC:
                stop = position + part_left if position + part_left < end else end
                if part == _PAYLOAD:
                    self._reader.feed(chunk, position, stop)
                else:
                    slot.append(self.topic, chunk, position, stop)
                part_left -= stop - position
                position = stop
            else:
                byte = source[position]
                position += 1
                if part == _HEADER:
                    self.header = byte
                    part = _LENGTH
                    packet_left = value = 0
                    continue
                if part == _LENGTH:  # seven bits a byte, lowest first; `value` is the shift
                    if value > _LAST_LENGTH_SHIFT:
                        raise ValueError("packet length")
                    packet_left |= (byte & ~_MORE_LENGTH) << value
                    value += 7
                    part_left = byte & _MORE_LENGTH
                else:
                    value = (value & 0xFFFF) << 8 | byte
                    part_left -= 1

            while not part_left and part != _DONE:  # on to the next part that is not empty
                header = int(self.header)
                part = _BODY if part == _LENGTH and header >> 4 != PUBLISH else part + 1
                part_left = packet_left
                if part == _TOPIC_LENGTH:
                    part_left = 2
                elif part == _TOPIC:
                    part_left = value
                    slot.clear(self.topic)
                elif part == _PACKET_ID:
                    part_left = 2 if header & _QOS_BITS else 0
                elif part == _PAYLOAD:
                    self._reader.start(packet_left)
                elif part != _BODY:
                    part = _DONE
                if part != _PAYLOAD and part != _DONE:
                    value = 0
                packet_left -= part_left
                if packet_left < 0:
                    raise ValueError("packet too short")
        self.complete = part == _DONE
        self._part = _HEADER if part == _DONE else part
        self._part_left = part_left
        self._packet_left = packet_left
        self.value = value
        return position
