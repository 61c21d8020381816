"""The platform's side of one device: it answers requests, and repeats answers to repeats."""

import asyncio
import secrets
import time
from collections.abc import Callable
from itertools import count

from panelctl.cloud import envelope, requests
from panelctl.cloud.conversation import Conversation
from panelctl.cloud.endpoint import Endpoint
from panelctl.cloud.envelope import Message, RefusalError
from panelctl.cloud.exchange import Entry, Violation
from panelctl.cloud.policy import Policy
from panelctl.cloud.registry import Identity
from panelctl.cloud.sessions import Answer, Sessions

_ANSWERS_KEPT = 1_000
_ACTION_TOKENS = 4_096  # the real platform's counter has twelve bits
_OWN_ANSWERS = {
    "sessionCreate": "sessionCreated",
    "sessionEnd": "sessionEnded",
    "sessionSync": "sessionSnapshot",
}


class Device:
    """All of it runs on the platform's loop. `publish` takes a route and a payload.

    To disturb a device: an error in `refusals` answers the next request of its method, a
    method in `unanswered` is carried out but not answered, and `tells_time` is as it says.
    """

    def __init__(
        self,
        identity: Identity,
        policy: Policy,
        publish: Callable[[str, bytes], None],
        complain: Callable[[Violation], None],
    ) -> None:
        self.identity = identity
        self.sessions = Sessions(policy, self._start, lambda event: self.send("signaling", event))
        self.refusals: dict[str, RefusalError] = {}
        self.unanswered: set[str] = set()
        self.tells_time = True
        self._policy = policy
        self._publish = publish
        self._complain = complain
        self._answers: dict[tuple[str, str, str], tuple[bytes, Message]] = {}
        self._actions: dict[str, asyncio.Future[Message]] = {}
        self._action_tokens = count(1)

    def send(self, route: str, message: Message) -> None:
        self._publish(route, envelope.encode({"msgToken": secrets.token_hex(6), **message}))

    def receive(self, entry: Entry) -> None:
        try:
            if entry.route == "ntp":
                self._tell_time(envelope.parse_json(entry.payload))
            elif entry.route == "action":
                self._take_action_reply(envelope.parse_json(entry.payload))
            elif entry.route in ("signaling", "message"):
                self._take_request(entry)
        except RefusalError as refusal:
            self._note(refusal, entry)

    async def send_action(self, name: str, params: Message) -> Message:
        """The device's actionReply. Raises TimeoutError if there is none in time."""
        token = f"{next(self._action_tokens) % _ACTION_TOKENS:x}"
        self._actions[token] = asyncio.get_running_loop().create_future()
        action = {"msgToken": token, "method": "action", "actionID": name}
        self.send("action", {**action, **({"params": params} if params else {})})
        try:
            return await asyncio.wait_for(self._actions[token], self._policy.action_seconds)
        finally:
            del self._actions[token]

    def _start(self, wish: requests.SessionCreate) -> Conversation:
        def deliver(method: str, sequence: int, data: Message) -> None:
            numbering = {"sessionId": conversation.id, "messageSeq": sequence}
            self.send("message", {"method": method, **numbering, "data": data})

        tools = [tool.name for tool in wish.frontend_tools]
        endpoint = Endpoint(deliver, tools, wish.input_modalities, self.send_action)
        conversation = Conversation(self._policy, endpoint)
        return conversation

    def _take_request(self, entry: Entry) -> None:
        request = entry.message
        token, method = request.get("msgToken"), entry.method
        if method == "requestAck":
            envelope.malformed("an ack must not be acked")
        if not envelope.is_id(token) or not envelope.is_id(method):
            envelope.parse_request(entry.payload)  # raises; without a token there can be no answer
        key = (entry.route, method, str(token))
        if key not in self._answers:
            self._answers[key] = (entry.payload, self._answer(entry))
            if len(self._answers) > _ANSWERS_KEPT:
                del self._answers[next(iter(self._answers))]
        payload, answer = self._answers[key]
        if payload != entry.payload:
            conflict = RefusalError(409, "requestConflict", "one token was used for two bodies")
            answer = self._refusal(conflict, entry)
        if method not in self.unanswered:
            self.send(entry.route, {"msgToken": token, **answer})

    def _answer(self, entry: Entry) -> Message:
        try:
            if entry.method in self.refusals:
                raise self.refusals.pop(entry.method)
            answer = self._perform(entry.route, envelope.parse_request(entry.payload))
        except RefusalError as refusal:
            return self._refusal(refusal, entry)
        optional = {"sessionId": answer.session_id, "eventSeq": answer.event_sequence}
        present = {key: value for key, value in optional.items() if value is not None}
        return {"method": answer.method, **present, "code": 200, "data": answer.data}

    def _perform(self, route: str, request: Message) -> Answer:
        method, params, session_id = request["method"], request["params"], request.get("sessionId")
        sessions = self.sessions
        match route, method:
            case "signaling", "capabilityReport" | "sessionCreate" if session_id is not None:
                envelope.malformed(f"{method} may not have a sessionId")
            case "signaling", "sessionCreate":
                return sessions.create(params)
            case "signaling", "sessionEnd":
                return sessions.end(session_id, params)
            case "signaling", "sessionSync":
                return sessions.sync(session_id, params)
            case "signaling", "capabilityReport":
                result = sessions.report(params)
            case "signaling", "respCancel":
                result = sessions.find(session_id).take_cancel(params)
            case "message", "inputSend":
                conversation = sessions.find(session_id)
                if not sessions.established:
                    raise RefusalError(409, "invalidState", "input came before sessionEstablished")
                result = conversation.take_input(params)
            case "message", "toolCallSubmit":
                result = sessions.find(session_id).take_submit(params)
            case _:
                raise RefusalError(400, "unsupportedMethod", f"no {method} on the {route} route")
        return Answer("requestAck", {"requestMethod": method, "result": result}, session_id)

    def _refusal(self, refusal: RefusalError, entry: Entry) -> Message:
        self._note(refusal, entry)
        session_id = entry.message.get("sessionId")
        method = _OWN_ANSWERS.get(entry.method) if entry.route == "signaling" else None
        named = (
            {} if method in ("sessionCreated", "sessionEnded") else {"requestMethod": entry.method}
        )
        return {
            "method": method or "requestAck",
            **({"sessionId": session_id} if envelope.is_id(session_id) else {}),
            "code": refusal.code,
            "data": {**named, "reason": refusal.reason, **refusal.data},
        }

    def _note(self, refusal: RefusalError, entry: Entry) -> None:
        """A refusal with a detail is the device's mistake; one without can happen to any device."""
        if refusal.detail:
            self._complain(Violation(self.identity.client_id, refusal.detail, entry))

    def _tell_time(self, request: Message) -> None:
        if request.get("method") != "getNtp" or not envelope.is_id(request.get("msgToken")):
            envelope.malformed("the ntp route takes getNtp, with a msgToken")
        if self.tells_time:
            now = int(time.time() * 1000)
            data = {"deviceSendTime": request.get("timestamp", 0), "serverRecvTime": now}
            answer = {"msgToken": request["msgToken"], "method": "getNtpReply", "code": 200}
            self.send("ntp", {**answer, "data": data})

    def _take_action_reply(self, reply: Message) -> None:
        is_reply = reply.get("method") == "actionReply" and type(reply.get("code")) is int
        has_ids = envelope.is_id(reply.get("msgToken")) and isinstance(reply.get("actionID"), str)
        if not (is_reply and has_ids and isinstance(reply.get("data", {}), dict)):
            envelope.malformed(
                "an actionReply needs msgToken, actionID, a code, and an object as data"
            )
        waiting = self._actions.get(reply["msgToken"])
        if waiting and not waiting.done():
            waiting.set_result(reply)
