"""An errand's short MQTT 3.1.1 conversation with the platform."""

import json
import os
import socket
import struct

from micropython import const

from .. import problems
from ..net import login
from ..net.stream import Stream
from ..problems import ProblemError

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Generator

_CONNECT = const(0x10)
_PUBLISH = const(0x30)
_AT_LEAST_ONCE = const(0x02)
_PUBACK = const(0x40)
_SUBSCRIBE = const(0x82)
_SUBACK = const(0x90)
_DISCONNECT = const(0xE0)
_KIND_BITS = const(0xF0)
_PROTOCOL = b"\x00\x04MQTT\x04\xc2"  # 3.1.1, with a user, a password and a clean session
_PACKET_ID = b"\x00\x01"  # only one is ever in flight
_SUBSCRIPTION_REFUSED = const(0x80)
_MORE_LENGTH = const(0x80)
_LONGEST_PACKET = const(4_096)
_LIFETIME_SECONDS = const(600)  # also given as the keepalive, so that no ping is needed


class Broker:
    """Raises OSError, or ProblemError for a refusal. Close it, however it ends."""

    def __init__(self, device: dict) -> None:
        self._device = device
        self._client_id = "%s&%s" % (device["product_id"], device["device_name"])
        self._stream = Stream(socket.socket(), _LIFETIME_SECONDS * 1_000)

    def log_in(self) -> Generator[None, None, None]:
        user, password = login.credentials(self._client_id, self._device["device_secret"])
        yield from self._connect(self._client_id, user, password)

    def log_in_to_register(self) -> Generator[None, None, None]:
        yield from self._connect("register&" + self._client_id, "register", "register")

    def publish(self, topic: str, message: dict) -> Generator[None, None, None]:
        """`topic` is one such as "$ota/%s/progress", with room for its direction."""
        yield from self._publish(topic, message)
        yield from self._expect(_PUBACK)

    def request(self, topic: str, message: dict) -> Generator[None, None, dict]:
        """Returns the reply that repeats the message's token."""
        yield from self._send(_SUBSCRIBE, _PACKET_ID + self._topic(topic, "down") + b"\x00")
        if (yield from self._expect(_SUBACK))[-1] == _SUBSCRIPTION_REFUSED:
            raise ProblemError(problems.TOPICS_REFUSED, None)
        token = os.urandom(8).hex()
        yield from self._publish(topic, dict(message, msgToken=token))
        while True:
            packet = yield from self._expect(_PUBLISH)
            try:
                reply = json.loads(packet[2 + int.from_bytes(packet[:2], "big") :])
            except ValueError:
                continue
            if isinstance(reply, dict) and reply.get("msgToken") == token:
                return reply

    def close(self) -> None:
        try:
            next(self._send(_DISCONNECT, b""))
        except (OSError, ValueError, StopIteration):
            pass
        self._stream.close()

    def _connect(self, client_id: str, user: str, password: str) -> Generator[None, None, None]:
        mqtt = self._device["mqtt"]
        if isinstance(mqtt.get("context"), Exception):
            raise ProblemError(problems.TLS_FAILED, mqtt["context"])
        self._stream.connect(mqtt["host"], mqtt["port"], mqtt.get("context"))
        names = _field(client_id) + _field(user) + _field(password)
        yield from self._send(_CONNECT, _PROTOCOL + struct.pack("!H", _LIFETIME_SECONDS) + names)
        code = (yield from self._stream.read_exactly(4))[-1]  # CONNACK
        if code:
            refusal = min(problems.LOGIN_VERSION + code - 1, problems.LOGIN_UNAUTHORISED)
            raise ProblemError(refusal, None)

    def _publish(self, topic: str, message: dict) -> Generator[None, None, None]:
        body = self._topic(topic, "up") + _PACKET_ID + json.dumps(message).encode()
        yield from self._send(_PUBLISH | _AT_LEAST_ONCE, body)

    def _topic(self, topic: str, direction: str) -> bytes:
        return _field(topic % direction + "/" + self._client_id.replace("&", "/"))

    def _send(self, kind: int, body: bytes) -> Generator[None, None, None]:
        header, size = bytearray([kind]), len(body)
        while size >= _MORE_LENGTH:
            header.append(size % _MORE_LENGTH | _MORE_LENGTH)
            size //= _MORE_LENGTH
        header.append(size)
        yield from self._stream.write(bytes(header) + body)

    def _expect(self, kind: int) -> Generator[None, None, bytes]:
        """The body of the next packet of this kind."""
        while True:
            yield
            found, size = yield from self._stream.read_exactly(2)
            if size >= _MORE_LENGTH:  # a third byte of length would be over the limit anyway
                size += ((yield from self._stream.read_exactly(1))[0] - 1) * _MORE_LENGTH
            if size > _LONGEST_PACKET:
                raise OSError("a message is too large")
            body = yield from self._stream.read_exactly(size)
            if found & _KIND_BITS == kind:
                return body


def _field(text: str) -> bytes:
    content = text.encode()
    return struct.pack("!H", len(content)) + content
