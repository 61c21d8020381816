"""A seeded walk through all that a platform, a network, a user and a panel can do to a device."""

import random
from collections import deque
from dataclasses import dataclass, replace

from firmware.protocol.peer import Peer
from firmware.protocol.referee import Referee

THEMES = ("dark", "light")
PANEL_FAULTS = (None, None, None, None, "stuck", "unplugged", "reset", "slow")
WAITS_MS = (50, 800, 800, 800, 4_000, 10_000, 10_000, 61_000, 130_000)
LIVES_MS = (-1, 0, 500, *[60_000] * 9)
ERROR_CODES = (400, 403, 404, 409, 413, 422, 503, 504)
COARSE_TICK_MS = 1_000
LOST_ON_THE_WAY_UP = 0.05
REFUSED = 0.03
RECENT_MESSAGES = 200
RECENT_CALLS = 20


@dataclass(frozen=True)
class Delivery:
    route: str | None
    message: dict
    retained: bool = False


class Network:
    """Takes the device's place before a peer, and holds on to what the peer sends."""

    def __init__(self, device):
        self.in_flight = []
        self._device = device

    @property
    def elapsed_ms(self):
        return self._device.elapsed_ms

    def receive(self, route, message):
        self.in_flight.append(Delivery(route, message))


class Storm:
    def __init__(self, device, seed):
        self.referee = Referee()
        self._device = device
        self._random = random.Random(seed)
        self._network = Network(device)
        self._in_flight = self._network.in_flight
        self._peer = Peer(self._network)
        self._answers = {}
        self._delivered = deque(maxlen=RECENT_MESSAGES)
        self._calls = deque(maxlen=RECENT_CALLS)
        self._reconnect()

    def step(self):
        moves = {self._wait: 3, self._reconnect: 0.4, self._break_panel: 2, self._cancel: 1}
        if self._in_flight:
            moves |= {self._deliver_next: 70, self._reorder: 6, self._duplicate: 5, self._drop: 2}
        elif not self._device.ready:
            moves[self._wait] = 30
        if self._delivered:
            moves[self._deliver_late] = 4
        if self._device.ready:
            moves |= {self._end_session: 0.2, self._platform_ends_session: 0.2}
            moves[self._ask] = 0.5 if self._device.busy else 30
        if self._peer.reply_id:
            moves |= {self._call: 20 if self._device.busy else 2, self._forge: 4, self._finish: 2}
        if self._calls:
            moves[self._replay] = 5
        self._random.choices(list(moves), list(moves.values()))[0]()

    def _deliver_next(self):
        self._deliver(self._in_flight.pop(0))

    def _reorder(self):
        self._deliver(self._in_flight.pop(self._random.randrange(len(self._in_flight))))

    def _duplicate(self):
        self._deliver(self._in_flight[0])

    def _drop(self):
        del self._in_flight[0]

    def _deliver_late(self):
        self._deliver(self._random.choice(self._delivered))

    def _new_call(self, **changes):
        expires_at = self._peer.unix_ms() + self._random.choice(LIVES_MS)
        theme = self._random.choice((*THEMES * 8, "blue"))
        return self._peer.call(theme, expiresAt=expires_at, **changes)

    def _call(self):
        self._calls.append(self._new_call())
        self._peer.send(self._calls[-1])

    def _replay(self):
        changes = self._random.choice(
            [{}, {"arguments": {"theme": "light"}}, {"respId": self._peer.reply_id}]
        )
        self._peer.send(self._peer.renumbered(self._random.choice(self._calls), **changes))

    def _forge(self):
        """A call that is right in all but one respect."""
        call = Delivery("message", self._new_call())
        forgeries = [
            replace(call, retained=True),
            replace(call, route="signaling"),
            replace(call, message=call.message | {"sessionId": "another"}),
            replace(call, message=self._new_call(respId="another")),
            replace(call, message=self._new_call(isFrontend=False)),
        ]
        self._in_flight.append(self._random.choice(forgeries))

    def _finish(self):
        self._peer.finish(self._random.choice(("completed", "failed")))

    def _platform_ends_session(self):
        self._peer.announce("sessionEnded", state="ended")

    def _ask(self):
        self._observe(self._device.ask("Hello"))

    def _cancel(self):
        self._revoke_by("cancel")

    def _end_session(self):
        self._revoke_by("end_session")

    def _reconnect(self):
        """What was in flight stays so, as the platform's outbox retries it."""
        self._revoke_by("disconnect")
        self._observe(self._device.do("connect"))

    def _break_panel(self):
        self._device.do("break_panel", self._random.choice(PANEL_FAULTS))

    def _wait(self):
        reaction = self._device.wait(self._random.choice(WAITS_MS), COARSE_TICK_MS)
        self._observe(reaction)
        if reaction.named("link_dropped"):
            self._reconnect()

    def _revoke_by(self, command):
        self.referee.revoke()
        self._observe(self._device.do(command))

    def _deliver(self, delivery):
        self._delivered.append(delivery)
        reaction = self._device.receive(
            delivery.route, delivery.message, retained=delivery.retained
        )
        self.referee.judge_delivery(delivery, self._peer.unix_ms(), reaction)
        self._serve(reaction.sent)

    def _observe(self, reaction):
        self.referee.judge(reaction)
        self._serve(reaction.sent)

    def _serve(self, requests):
        for request in requests:
            if request.method == "getNtp":  # at once, so that the referee may count on expiry
                Peer(self._device).tell_time(request)
            elif request.token in self._answers:
                self._in_flight += self._answers[request.token]
            elif self._random.random() >= LOST_ON_THE_WAY_UP:
                first = len(self._in_flight)
                self._answer(request)
                self._answers[request.token] = self._in_flight[first:]

    def _answer(self, request):
        peer = self._peer
        if self._random.random() < REFUSED:
            peer.refuse(request, self._random.choice(ERROR_CODES))
        elif request.method == "capabilityReport":
            peer.accept_report(request)
        elif request.method == "sessionCreate":
            peer.create(request)
            peer.announce("sessionEstablished", state="established")
        elif request.method == "sessionSync":
            peer.resume(request)
        else:
            peer.accept(request, continuation=self._random.choice(("accepted", "unknown")))
            if request.method == "inputSend":
                peer.begin_reply(request)
            elif request.method == "respCancel":
                self._call()  # it crossed the cancel on the wire
                peer.finish("cancelled")
