"""Actions and controls: commands from the platform that belong to no conversation."""

import json
from time import ticks_diff

from micropython import const

from .. import reasons
from ..wire import slot
from .routes import ACTION
from .verdicts import conclude, write_all

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .ports import Handler, Listener, Message
    from .sender import Sender

_OK = const(200)
_MULTIPLIER = const(0x01000193)
_MAX_REMEMBERED = const(8)
_REPEAT_WINDOW_MS = const(30_000)  # short, because the platform's tokens come round again
_ANSWER_WINDOW_MS = const(600_000)  # how long the platform waits for a late reply


class _Exchange:
    """What is remembered of a request. Its parameters last only while the product holds them."""

    def __init__(self, route: int, request: Message, now: int) -> None:
        self.route = route
        self.token = slot.text(request.token)
        self.name = slot.text(request.name) if route == ACTION else "control"
        self.body = slot.fingerprint(request.details, 0, slot.end(request.details), _MULTIPLIER)
        self.reply = b""
        self.is_sent = False
        self.since = now


class Action:
    """One request. Its handler calls `succeed` or `fail`, at once or later; the first counts."""

    def __init__(self, params: dict, exchange: _Exchange, listener: Listener) -> None:
        self.params = params
        self._exchange = exchange
        self._listener = listener

    def succeed(self, data: dict | None = None) -> None:
        self._finish(_OK, "success", data or {})

    def fail(self, code: int, message: str) -> None:
        self._finish(code, message, {})

    def _finish(self, code: int, message: str, data: dict) -> None:
        if not self._exchange.reply:
            reply = ',"code":%d,"msg":%s,"data":%s' % (code, json.dumps(message), json.dumps(data))
            self._exchange.reply = reply.encode()
            self._listener.action_finished(self._exchange.name, code)


class Actions:
    def __init__(self, sender: Sender, handlers: dict[str, Handler], properties: list) -> None:
        self._sender = sender
        self._handlers = handlers
        self._properties = properties
        self._recent: list[_Exchange] = []

    def receive(self, route: int, request: Message, now: int) -> str | None:
        if not slot.holds(request.method, "action" if route == ACTION else "control"):
            return reasons.UNKNOWN_METHOD
        exchange = _Exchange(route, request, now)
        handler = self._handlers.get(exchange.name) if route == ACTION else self._control
        if not exchange.name:
            return reasons.MALFORMED
        action = Action(slot.parse(request.details), exchange, self._sender.listener)
        for earlier in self._recent:
            if (earlier.route, earlier.token) == (route, exchange.token):
                if (earlier.name, earlier.body) == (exchange.name, exchange.body):
                    exchange = earlier
                else:
                    action.fail(409, "requestConflict")
                break
        else:
            if slot.was_cut(request.details):
                action.fail(413, "paramsTooLarge")
            elif not handler or not self._remember(exchange):
                action.fail(503, "actionUnavailable")
            else:
                self._run(handler, action, exchange.name)
        self._send(exchange, now)
        return None

    def tick(self, now: int) -> bool:
        """Sends the replies that came late, and forgets what is old. False once all is."""
        index = len(self._recent)
        while index:
            index -= 1
            exchange = self._recent[index]
            window = _REPEAT_WINDOW_MS if exchange.is_sent else _ANSWER_WINDOW_MS
            if ticks_diff(now, exchange.since) > window:
                del self._recent[index]
            elif self._sender.is_online and exchange.reply and not exchange.is_sent:
                self._send(exchange, now)
        return bool(self._recent)

    def _control(self, action: Action) -> None:
        conclude(action, lambda: write_all(self._properties, action.params))

    def _run(self, handler: Handler, action: Action, name: str) -> None:
        try:
            handler(action)
        except Exception as error:
            self._sender.listener.raised(name, error)
            action.fail(504, "resultUnknown")

    def _remember(self, exchange: _Exchange) -> bool:
        """Makes room by forgetting the oldest that is finished. False if all are still running."""
        if len(self._recent) == _MAX_REMEMBERED:
            finished = [earlier for earlier in self._recent if earlier.is_sent]
            if not finished:
                return False
            self._recent.remove(finished[0])
        self._recent.append(exchange)
        return True

    def _send(self, exchange: _Exchange, now: int) -> None:
        """Sends the reply, if there is one yet."""
        if exchange.reply:
            is_action = exchange.route == ACTION
            method = "actionReply" if is_action else "controlReply"
            writer = self._sender.open(exchange.route, exchange.token, method)
            if is_action:
                writer.put("actionID", exchange.name)
            self._sender.send(writer.raw(exchange.reply))
            exchange.is_sent = True
            exchange.since = now
