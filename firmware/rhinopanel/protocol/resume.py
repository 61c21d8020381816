"""Picks a session up again after a short loss of the connection. Loaded only if configured."""

import json
from time import ticks_diff

from micropython import const

from ..wire import slot

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .clock import WallClock
    from .envelope import Envelope
    from .session import Session

_WINDOW_MS = const(15_000)


class Resumption:
    def __init__(self, clock: WallClock) -> None:
        self.possible = False
        self._clock = clock
        self._epoch: int | None = None
        self._lost_at = 0

    def created(self, answer: Envelope) -> None:
        epoch = answer.endpoint_epoch
        self._epoch = slot.whole_number(epoch) if slot.present(epoch) else None

    def lost(self, now: int) -> None:
        self.possible = self._epoch is not None
        self._lost_at = now

    def forget(self) -> None:
        self.possible = False

    def tick(self, now: int) -> None:
        if ticks_diff(now, self._lost_at) > _WINDOW_MS:
            self.forget()

    def params(self, session: Session) -> bytes:
        params = {
            "endpointEpoch": self._epoch,
            "lastEventSeq": slot.whole_number(session.event_mark),
            "lastMessageSeq": slot.whole_number(session.message_mark),
            "mediaRevision": 0,
        }
        return json.dumps(params).encode()

    def accept(self, session: Session, snapshot: Envelope) -> bool:
        """Moves the session to the snapshot's marks, if it can safely go on from there."""
        self.forget()
        control = snapshot.parse_details().get("ai")
        needed = (
            snapshot.endpoint_epoch,
            snapshot.expires_at,
            snapshot.event_watermark,
            snapshot.message_watermark,
        )
        safe = (
            all(slot.present(field) for field in needed)
            and slot.holds(snapshot.state, "established")
            and slot.holds(snapshot.resume_allowed, "true")
            and slot.whole_number(snapshot.endpoint_epoch) - 1 == self._epoch
            and isinstance(control, dict)
            and control.get("inputState") == "paused"
            and self._clock.until(snapshot.expires_at, 1) > 0
            and slot.difference(snapshot.event_watermark, session.event_mark) >= 0
            and slot.difference(snapshot.message_watermark, session.message_mark) >= 0
        )
        if safe:
            self.created(snapshot)
            slot.copy(session.event_mark, snapshot.event_watermark)
            slot.copy(session.message_mark, snapshot.message_watermark)
        return safe
