"""Brings umqtt.simple 1.3.4, the last on PyPI, up to the 1.8.0 that boards have frozen in."""

from umqtt import simple


class _LengthMender:
    """1.3.4 writes a SUBSCRIBE's length in one byte, which is wrong for a long topic."""

    def __init__(self, write, size: int) -> None:
        self._write = write
        self._size = size

    def __call__(self, content, *limits):
        size, self._size = self._size, 0
        if size > 0x7F:
            content = bytes([content[0], size & 0x7F | 0x80, size >> 7]) + content[2:]
        return self._write(content, *limits)


class _Client(simple.MQTTClient):
    def subscribe(self, topic: bytes, qos: int = 0) -> None:
        write = self.sock.write
        self.sock.write = _LengthMender(write, len(topic) + 5)
        try:
            super().subscribe(topic, qos)
        finally:
            self.sock.write = write


if not hasattr(simple, "_encode_len"):
    simple.MQTTClient = _Client
