"""As much of MQTT 3.1.1 as the gate needs to look at."""

import asyncio
import io
from dataclasses import dataclass
from enum import IntEnum

_MAX_BODY = 1 << 20
_MQTT_5 = 5
_PACKET_ID_BYTES = 2
_HAS_USER, _HAS_PASSWORD, _HAS_WILL = 0x80, 0x40, 0x04


class Kind(IntEnum):
    CONNECT = 1
    CONNACK = 2
    PUBLISH = 3
    PUBACK = 4
    SUBSCRIBE = 8
    SUBACK = 9
    PINGREQ = 12


class BadPacketError(Exception):
    pass


@dataclass(frozen=True)
class Packet:
    header: int
    body: bytes

    @property
    def kind(self) -> int:
        return self.header >> 4

    @property
    def qos(self) -> int:
        return self.header >> 1 & 3

    @property
    def retained(self) -> bool:
        return bool(self.header & 1)

    def encode(self) -> bytes:
        length, size = bytearray(), len(self.body)
        while size > 0x7F:
            length.append(size & 0x7F | 0x80)
            size >>= 7
        return bytes([self.header, *length, size]) + self.body

    def topic(self) -> str:
        """Of a PUBLISH."""
        return _text(io.BytesIO(self.body))

    def payload(self) -> bytes:
        """Of a PUBLISH at QoS 1."""
        return self._after_topic()[_PACKET_ID_BYTES:]

    def receipt(self) -> "Packet":
        """The PUBACK for a PUBLISH at QoS 1."""
        return Packet(Kind.PUBACK << 4, self._after_topic()[:_PACKET_ID_BYTES])

    def filters(self) -> list[str]:
        """Of a SUBSCRIBE."""
        body, found = io.BytesIO(self.body[2:]), []
        while body.tell() < len(self.body) - 2:
            found.append(_text(body))
            body.read(1)
        return found

    def _after_topic(self) -> bytes:
        body = io.BytesIO(self.body)
        _field(body)
        return body.read()


@dataclass(frozen=True)
class Login:
    level: int
    keepalive: int
    client_id: str
    user: str
    password: str
    _unsigned: bytes

    @classmethod
    def parse(cls, packet: Packet) -> "Login":
        body = io.BytesIO(packet.body)
        if packet.kind != Kind.CONNECT or _text(body) != "MQTT":
            raise BadPacketError("the first packet is no MQTT CONNECT")
        level, flags, *keepalive = _exactly(body, 4)
        if level == _MQTT_5:  # its properties come first
            _exactly(body, _exactly(body, 1)[0])
        client_id = _text(body)
        for _ in range(2 if flags & _HAS_WILL else 0):
            _field(body)
        unsigned = packet.body[: body.tell()]
        user = _text(body) if flags & _HAS_USER else ""
        password = _text(body) if flags & _HAS_PASSWORD else ""
        return cls(level, int.from_bytes(keepalive), client_id, user, password, unsigned)

    def with_account(self, user: str, password: str) -> Packet:
        return Packet(Kind.CONNECT << 4, self._unsigned + field(user) + field(password))


def field(text: str) -> bytes:
    return len(text.encode()).to_bytes(2) + text.encode()


async def read(stream: asyncio.StreamReader) -> Packet:
    (header,) = await stream.readexactly(1)
    size = 0
    for shift in range(0, 28, 7):
        (byte,) = await stream.readexactly(1)
        size |= (byte & 0x7F) << shift
        if byte < 0x80 and size <= _MAX_BODY:
            return Packet(header, await stream.readexactly(size))
        if byte < 0x80:
            break
    raise BadPacketError("a packet is larger than 1 MiB")


def _exactly(body: io.BytesIO, size: int) -> bytes:
    content = body.read(size)
    if len(content) < size:
        raise BadPacketError("a packet ends too soon")
    return content


def _field(body: io.BytesIO) -> bytes:
    return _exactly(body, int.from_bytes(_exactly(body, 2)))


def _text(body: io.BytesIO) -> str:
    return _field(body).decode(errors="replace")
