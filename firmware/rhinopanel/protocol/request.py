"""A request in flight: sent now, again at 10 s and 20 s, and given up at 30 s."""

from time import ticks_add, ticks_diff

from micropython import const

from ..wire import slot
from .channel import TOKEN_SIZE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.writer import Writer
    from .channel import Channel
    from .envelope import Envelope

_OK = const(200)
_RESEND_MS = const(10_000)
_MAX_SENDS = const(3)


def accepted(answer: Envelope) -> bool:
    return slot.number(answer.code) == _OK


class Request:
    """Holds one request at a time. Nothing it writes changes, so a resend is the same bytes."""

    def __init__(self, channel: Channel, route: int) -> None:
        self.method = ""
        self.sends = 0  # 0 unless an answer is awaited
        self._channel = channel
        self._route = route
        self._token = slot.new(TOKEN_SIZE)
        self._params = b""
        self._due = 0

    def start(self, method: str, params: bytes) -> None:
        self.method = method
        self._params = params
        self.sends = 0
        self._channel.issue(self._token)
        self._send()

    def settle(self) -> None:
        """Stops waiting for an answer."""
        self.sends = 0
        self._params = b""

    def take_answer(self, route: int, answer: Envelope) -> bool:
        """Settles the request if `answer` is its answer, whether yes or no."""
        if not self.sends or route != self._route or not slot.same(answer.token, self._token):
            return False
        # Other methods, such as sessionCreated, also answer; only an ack names the request.
        is_ack = slot.holds(answer.method, "requestAck")
        if is_ack and not slot.holds(answer.request_method, self.method):
            return False
        self.settle()
        if not accepted(answer):
            self._channel.listener.refused(self.method, answer)
        return True

    def tick(self) -> None:
        if not self.sends or ticks_diff(self._channel.now, self._due) < 0:
            return
        if self.sends < _MAX_SENDS:
            self._send()
            return
        # After the platform restarts, a connection can stay up while all it carries is dropped.
        self.settle()
        self._channel.outlet.drop("session", "The platform does not answer.")

    def _send(self) -> None:
        channel = self._channel
        self.sends += 1
        self._due = ticks_add(channel.now, _RESEND_MS)
        writer = channel.open(self._route, self._token, self.method)
        if slot.present(channel.session_id) and self.method != "capabilityReport":
            writer.raw(',"sessionId":').string(channel.session_id)
        self._write_params(writer.raw(',"params":'))
        channel.send(writer)

    def _write_params(self, writer: Writer) -> None:
        writer.raw(self._params)
