"""Keeps the link up: dials, notices a loss, pauses, and dials again."""

from time import ticks_add, ticks_diff, ticks_ms

from micropython import const

from ..backoff import pause_ms
from ..loader import unload

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from network import WLAN

    from ..protocol.core import Core
    from ..protocol.ports import Listener
    from .dialler import Steps
    from .link import Link

_STEADY_MS = const(10_000)  # a connection that lasted this long was no failure


class Connection:
    def __init__(self, station: WLAN, link: Link, core: Core, listener: Listener) -> None:
        self.link = link
        self.core = core
        self.station = station
        self.state = "joining"  # then connecting, then online
        self.address: str | None = None
        self.failures = 0
        self._listener = listener
        self._steps: Steps | None = None
        self._due = ticks_ms()

    def tick(self, now: int) -> None:
        if self.state == "online":
            if not self.station.isconnected():
                self.link.drop("wifi", "Wi-Fi was lost.")
            self.link.tick(now)
            if ticks_diff(now, self._due) >= 0:
                self.failures = 0
        elif not self._steps and ticks_diff(now, self._due) >= 0:
            from .dialler import Dialler

            self._steps = Dialler(self).dial()
        self.advance()

    def advance(self) -> None:
        """Goes on dialling, or starts the pause after a failure."""
        if self._steps:
            if next(self._steps, True) is None:
                return
            self._steps = None
            if not self.link.failure:
                unload("net.dialler", "net.client", "net.login", "net.sntp", "settings")
                self._due = ticks_add(ticks_ms(), _STEADY_MS)
                self.state = "online"
                self.core.connected()
        if self.link.failure:
            failure, self.link.failure = self.link.failure, None
            self._due = ticks_add(ticks_ms(), pause_ms(self.failures))
            self.failures += 1
            self.state = "joining" if failure[0] == "wifi" else "connecting"
            self.core.disconnected()
            self._listener.failed(*failure)
