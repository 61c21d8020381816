"""As much of HTTP as a download and an upload need. The frozen `requests` blocks without limit.

Requests are HTTP/1.0, so that no answer comes in chunks.
"""

import socket

from micropython import const

from .stream import Stream

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Generator, Iterable

    from tls import SSLContext

_LIFETIME_MS = const(300_000)
_LONGEST_LINE = const(4_096)
_MOST_HEADERS = const(50)
_PIECE_SIZE = const(256)
_KEPT_HEADERS = (b"content-length", b"location")
_USUAL_PORTS = {"http": 80, "https": 443}
_SPACE = const(0x20)
_DELETE = const(0x7F)


class Request:
    """Close it, however it ends. `context` is used only if the URL is https."""

    def __init__(self, url: str, context: SSLContext | None) -> None:
        scheme, _, rest = url.partition("://")
        self._authority, _, path = rest.partition("/")
        self._host, _, port = self._authority.partition(":")
        scheme = scheme.lower()
        if scheme not in _USUAL_PORTS or not self._host or not (port or "0").isdigit():
            raise ValueError("the URL is not http:// or https:// with a host")
        if scheme == "https" and not context:
            raise ValueError("https needs the server's CA")
        self.origin = scheme + "://" + self._authority
        self.status = 0
        self.headers: dict[bytes, bytes] = {}
        self._path = "/" + path
        self._port = int(port or _USUAL_PORTS[scheme])
        self._context = context if scheme == "https" else None
        self.stream = Stream(socket.socket(), _LIFETIME_MS)

    def send(
        self, method: str, headers: Iterable[str] = (), body: Iterable[bytes] = ()
    ) -> Generator[None, None, None]:
        """Ends with `status` and `headers` set, and the answer's body unread in `stream`."""
        self.stream.connect(self._host, self._port)
        if self._context:
            self.stream.secure(self._host, self._context)
        lines = ["%s %s HTTP/1.0" % (method, _escape(self._path))]
        lines.append("Host: " + _escape(self._authority))
        lines.extend(headers)
        yield from self.stream.write(("\r\n".join(lines) + "\r\n\r\n").encode())
        for piece in body:
            yield from self.stream.write(piece)
            yield
        words, self.headers = yield from read_head(self.stream, _LONGEST_LINE)
        if not words[0].startswith(b"HTTP/") or not words[1].isdigit():
            raise OSError("the answer is not HTTP")
        self.status = int(words[1])

    def read_body(self, longest: int) -> Generator[None, None, bytes]:
        body, size = b"", int(self.headers.get(b"content-length", -1))
        while len(body) != size and (piece := (yield from self.stream.read(_PIECE_SIZE))):
            body += piece
            if len(body) > longest:
                raise OSError("the answer is too large")
        return body

    def close(self) -> None:
        self.stream.close()


def read_head(
    stream: Stream, longest_line: int
) -> Generator[None, None, tuple[list[bytes], dict[bytes, bytes]]]:
    """Of a request or an answer: two or more words of the first line, and the headers used."""
    words = (yield from stream.read_line(longest_line)).split(b" ", 2) + [b""]
    headers: dict[bytes, bytes] = {}
    for _ in range(_MOST_HEADERS):
        line = yield from stream.read_line(longest_line)
        if not line:
            return words, headers
        name, _, value = line.partition(b":")
        if name.lower() in _KEPT_HEADERS:
            headers[name.lower()] = value.strip()
    raise OSError("there are too many headers")


def _escape(text: str) -> str:
    """A space or a line break in a URL must not end the line that it is on."""
    if all(_SPACE < byte < _DELETE for byte in text.encode()):
        return text
    return "".join(
        chr(byte) if _SPACE < byte < _DELETE else "%%%02X" % byte for byte in text.encode()
    )
