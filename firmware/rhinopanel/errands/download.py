"""A release as it arrives over HTTP or HTTPS. Whatever goes wrong is an UpdateError."""

import tls
from micropython import const

from ..net.http import Request
from .update_error import DOWNLOAD_FAILED, NOT_GENUINE, UpdateError

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Generator

_OK = const(200)
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = const(3)


class Download:
    """`size` is what the push has announced. Close it, however it ends."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.received = 0
        self._request: Request | None = None

    def open(self, url: str) -> Generator[None, None, None]:
        try:
            request = yield from self._follow(url)
            if request.status != _OK:
                raise OSError("the server answered %d" % request.status)
            self._stream, self._length = request.stream, request.headers.get(b"content-length")
            if self._length and int(self._length) != self.size:
                raise UpdateError(NOT_GENUINE, "the file's size is not the one announced")
        except (OSError, ValueError) as error:
            raise _failure(error) from None

    def read(self, size: int) -> Generator[None, None, bytes]:
        if self.received + size > self.size:
            raise UpdateError(NOT_GENUINE, "the file is too short")
        content = b""
        while len(content) < size:
            piece = yield from self._receive(size - len(content))
            if not piece:
                raise _failure("it was cut off after %d of %d bytes" % (self.received, self.size))
            content += piece
        return content

    def expect_end(self) -> Generator[None, None, None]:
        """A server that gave no length must close the connection."""
        if self.received < self.size or (not self._length and (yield from self._receive(1))):
            raise UpdateError(NOT_GENUINE, "the file goes on past its end")

    def close(self) -> None:
        if self._request:
            self._request.close()

    def _follow(self, url: str) -> Generator[None, None, Request]:
        for _ in range(_MOST_REDIRECTS + 1):
            self.close()
            request = self._request = Request(url, _unverified())
            yield from request.send("GET")
            if request.status not in _REDIRECTS:
                return request
            url = request.headers.get(b"location", b"").decode()
            if url.startswith("/"):
                url = request.origin + url
        raise OSError("there are too many redirects")

    def _receive(self, most: int) -> Generator[None, None, bytes]:
        try:
            piece = yield from self._stream.read(most)
        except (OSError, ValueError) as error:
            raise _failure(error) from None
        self.received += len(piece)
        return piece


def _failure(cause: object) -> UpdateError:
    return UpdateError(DOWNLOAD_FAILED, "the download failed: %s" % cause)


def _unverified() -> tls.SSLContext:
    """A board has no CA for the file store, and needs none: the signature vouches for the file."""
    context = tls.SSLContext(tls.PROTOCOL_TLS_CLIENT)
    context.verify_mode = tls.CERT_NONE  # type: ignore[attr-defined]
    return context
