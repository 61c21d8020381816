"""The wall clock, which is known only if a server has told the time lately."""

from time import ticks_diff

from micropython import const

from ..wire import slot
from .channel import CLOCK, TOKEN_SIZE
from .request import accepted

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..wire.slot import Slot
    from .channel import Channel
    from .envelope import Envelope

_ASK_EVERY_MS = const(3_600_000)
_SLOWEST_ANSWER_MS = const(5_000)
_TRUST_MS = const(86_400_000)  # a crystal drifts by a few seconds a day


class WallClock:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._unix_ms = slot.new(slot.NUMBER_SIZE)
        self._set_at = 0
        self._token = slot.new(TOKEN_SIZE)
        self._asked_at = 0

    def known(self) -> bool:
        return slot.present(self._unix_ms)

    def set(self, unix_ms: int) -> None:
        slot.set_number(self._unix_ms, unix_ms)
        self._set_at = self._channel.now

    def until(self, unix_ms: Slot, longest_ms: int) -> int:
        """Milliseconds from now to a time, but no more than `longest_ms`."""
        if not self.known():
            return longest_ms
        elapsed = ticks_diff(self._channel.now, self._set_at)
        return min(slot.difference(unix_ms, self._unix_ms) - elapsed, longest_ms)

    def ask(self) -> None:
        channel = self._channel
        channel.issue(self._token)
        self._asked_at = channel.now
        channel.send(channel.open(CLOCK, self._token, "getNtp"))

    def receive(self, answer: Envelope) -> str | None:
        now = self._channel.now
        round_trip = ticks_diff(now, self._asked_at)
        if not slot.same(answer.token, self._token) or round_trip > _SLOWEST_ANSWER_MS:
            return "unexpectedAnswer"
        if not accepted(answer) or not slot.number(answer.server_time):
            return "malformed"
        slot.clear(self._token)
        slot.copy(self._unix_ms, answer.server_time)
        slot.add(self._unix_ms, round_trip // 2)
        self._set_at = now
        return None

    def tick(self, online: bool) -> None:
        now = self._channel.now
        if ticks_diff(now, self._set_at) > _TRUST_MS:
            slot.clear(self._unix_ms)
        if online and ticks_diff(now, self._asked_at) > _ASK_EVERY_MS:
            self.ask()
