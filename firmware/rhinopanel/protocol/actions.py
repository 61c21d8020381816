"""Thing-model actions: commands from the platform that belong to no conversation."""

import json
from time import ticks_diff

from micropython import const

from ..wire import slot
from .channel import ACTION

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from .channel import Channel
    from .envelope import Envelope

    Handler = Callable[["Action"], None]

_OK = const(200)
_MAX_REMEMBERED = const(8)
_REPEAT_WINDOW_MS = const(30_000)  # short, because the platform's tokens come round again
_ANSWER_WINDOW_MS = const(600_000)  # how long the platform waits for a late reply


class Action:
    """One request. Its handler calls `succeed` or `fail`, at once or later; the first counts."""

    def __init__(self, channel: Channel, request: Envelope) -> None:
        self.params = request.parse_details()
        self._channel = channel
        self._token = slot.of(slot.text(request.token))
        self._name = slot.of(slot.text(request.name))
        self._body = slot.text(request.details)
        self._reply: bytes | None = None
        self._sent = False
        self._since = channel.now

    def succeed(self, data: dict | None = None) -> None:
        self._finish(_OK, "success", data or {})

    def fail(self, code: int, message: str) -> None:
        self._finish(code, message, {})

    def _finish(self, code: int, message: str, data: dict) -> None:
        if self._reply is None:
            reply = ',"code":%d,"msg":%s,"data":%s' % (code, json.dumps(message), json.dumps(data))
            self._reply = reply.encode()
            self._channel.listener.action_finished(self._name, code)

    def _send(self) -> None:
        """Sends the reply, if there is one yet."""
        if self._reply:
            channel = self._channel
            writer = channel.open(ACTION, self._token, "actionReply")
            channel.send(writer.raw(',"actionID":').string(self._name).raw(self._reply))
            self._sent = True
            self._since = channel.now


class Actions:
    def __init__(self, channel: Channel, handlers: dict[str, Handler]) -> None:
        self._channel = channel
        self._handlers = handlers
        self._recent: list[Action] = []

    def receive(self, request: Envelope) -> str | None:
        if not slot.holds(request.method, "action"):
            return "unknownMethod"
        if not slot.length(request.name):
            return "malformed"
        action = Action(self._channel, request)
        for earlier in self._recent:
            if earlier._token == action._token:
                if (earlier._name, earlier._body) == (action._name, action._body):
                    action = earlier
                else:
                    action.fail(409, "requestConflict")
                break
        else:
            self._start(action, request)
        action._send()
        return None

    def tick(self, online: bool) -> None:
        """Sends the replies that came late, and forgets what is old."""
        index = len(self._recent)
        while index:
            index -= 1
            action = self._recent[index]
            window = _REPEAT_WINDOW_MS if action._sent else _ANSWER_WINDOW_MS
            if ticks_diff(self._channel.now, action._since) > window:
                del self._recent[index]
            elif online and not action._sent:
                action._send()

    def _start(self, action: Action, request: Envelope) -> None:
        handler = self._handlers.get(slot.text(request.name))
        if slot.was_cut(request.details):
            action.fail(413, "paramsTooLarge")
        elif not handler or not self._remember(action):
            action.fail(503, "actionUnavailable")
        else:
            try:
                handler(action)
            except Exception as error:
                self._channel.listener.raised(request.name, error)
                action.fail(504, "resultUnknown")

    def _remember(self, action: Action) -> bool:
        """Makes room by forgetting the oldest finished action. False if all are still running."""
        if len(self._recent) == _MAX_REMEMBERED:
            finished = [earlier for earlier in self._recent if earlier._sent]
            if not finished:
                return False
            self._recent.remove(finished[0])
        self._recent.append(action)
        return True
