"""A small device that shares no code with the firmware, and can be given defects."""

import base64
import hmac
import json
import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from panelctl.cloud.platform import send_at_once
from panelctl.testing.conform.prompts import Prompter

TOOL = {"name": "set_local_display_theme", "interactionType": "action", "schemaRevision": 1}
OTHER_THEME = {"dark": "light", "light": "dark"}
MOST_SENDS = 3
TICK_SECONDS = 0.02
SMALL_BUFFER_BYTES = 16_384


class Defect(Enum):
    SIGNS_WRONGLY = auto()
    SUBSCRIBES_TO_ALL = auto()
    ADDS_TIMESTAMP = auto()
    OMITS_MODALITIES = auto()
    KEEPS_SUBMIT_TOKEN = auto()
    KEEPS_INPUT_ID = auto()
    ACKS_EVENTS = auto()
    CREATES_AT_ONCE = auto()
    ASKS_AT_ONCE = auto()
    NEVER_ASKS = auto()
    KEEPS_ENDED_SESSION = auto()
    NEVER_SUBMITS = auto()
    SWAPS_IDS = auto()
    REPORTS_OTHER_THEME = auto()
    SEARCHES_FOR_SUBSTRINGS = auto()
    RUNS_REPEATS = auto()
    RETRIES_REFUSED_RESULT = auto()
    ANSWERS_BACKEND_TOOLS = auto()
    IGNORES_SESSION_ID = auto()
    IGNORES_EXPIRY = auto()
    IGNORES_REPLY_END = auto()
    RUNS_ANY_TOOL = auto()
    TAKES_ANY_THEME = auto()
    RESENDS_UNDER_NEW_TOKEN = auto()
    RESENDS_EARLY = auto()
    RESENDS_FOR_EVER = auto()
    LEAKS_SECRETS = auto()

    # The spec allows the rest.
    USES_QOS_0 = auto()
    HAS_BROKEN_PANEL = auto()
    WORDS_OWN_REASON = auto()
    NEEDS_NOTICE = auto()
    IGNORES_SEQUENCE = auto()
    ANSWERS_STRAYS = auto()
    HIDES_FAILURES = auto()
    NEVER_RESENDS = auto()
    RESENDS_AFTER_REPLY = auto()
    ACCEPTS_ANY_ACTION = auto()
    CHOKES_ON_GARBAGE = auto()
    HAS_SMALL_BUFFER = auto()
    STAYS_OFFLINE = auto()
    RUNS_EACH_THEME_ONCE = auto()
    OPENS_SESSION_ON_DEMAND = auto()
    DROPS_EARLY_PROMPT = auto()
    DECLARES_NO_TOOL = auto()


@dataclass
class Unanswered:
    message: dict
    due: float
    sends: int = 1


class ReferenceDevice(Prompter):
    """Its own prompter. All its work is done on one thread, in order of arrival."""

    extra_seconds = 0

    def __init__(self, config, defects=(), resend_seconds=10):
        self._config = config
        self._defects = set(defects)
        self._resend_seconds = resend_seconds / (5 if Defect.RESENDS_EARLY in defects else 1)
        self._path = f"{config.product_id}/{config.device_name}"
        self._numbers = count(1)
        self._work = queue.Queue()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._question = None
        self._connections = 0
        self._forget_session()

    def __enter__(self):
        config = self._config
        client_id = f"{config.product_id}&{config.device_name}"
        user = f"{client_id};12010126;abcde;{2**31 - 1}"
        key = (
            b"guess" if self._has(Defect.SIGNS_WRONGLY) else base64.b64decode(config.device_secret)
        )
        signature = hmac.new(key, user.encode(), "sha256").hexdigest()
        client = self._client = Client(CallbackAPIVersion.VERSION2, client_id=client_id)
        client.username_pw_set(user, f"{signature};hmacsha256")
        client.reconnect_delay_set(TICK_SECONDS, TICK_SECONDS)
        client.on_socket_open = lambda _client, _data, stream: send_at_once(stream)
        client.on_connect = lambda *_: self._work.put(self._connected)
        client.on_message = lambda _client, _data, message: self._work.put(
            lambda: self._receive(message.topic.split("/")[2], message.payload)
        )
        client.connect_async(config.mqtt.host, config.mqtt.port)
        client.loop_start()
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()
        self._client.disconnect()
        self._client.loop_stop()

    def prompt(self, question):
        self._work.put(lambda: self._take_prompt(question))

    def _has(self, defect):
        return defect in self._defects

    def _run(self):
        while not self._stopping.is_set():
            with suppress(queue.Empty):
                self._work.get(timeout=TICK_SECONDS)()
            self._ask()
            self._resend()

    def _forget_session(self):
        self._opening = self._ready = False
        self._session = self._reply = None
        self._sequence = 0
        self._noticed, self._answered, self._themes = set(), set(), set()
        self._unanswered = {}

    def _connected(self):
        self._connections += 1
        if self._has(Defect.STAYS_OFFLINE) and self._connections > 1:
            self._client.disconnect()
        for route in ("signaling", "message", "action"):
            self._client.subscribe(f"$thing/down/{route}/{self._path}", qos=1)
        if self._has(Defect.SUBSCRIBES_TO_ALL):
            self._client.subscribe("#")
        self._start_over()

    def _start_over(self):
        self._forget_session()
        if self._question or not self._has(Defect.OPENS_SESSION_ON_DEMAND):
            self._report()

    def _report(self):
        self._opening = True
        params = {"purposes": ["aiConversation"], "transports": ["none"], "features": []}
        self._offer("capabilityReport", revision=1, **params)
        if self._has(Defect.CREATES_AT_ONCE):
            self._create()

    def _create(self):
        self._offer("sessionCreate", purpose="aiConversation", transport="none", tracks=[])

    def _offer(self, method, **params):
        modalities = {"inputModalities": ["text"], "outputModalities": ["text"]}
        tools = [] if self._has(Defect.DECLARES_NO_TOOL) else [TOOL]
        self._request("signaling", method, {**params, **modalities, "frontendTools": tools})

    def _take_prompt(self, question):
        if self._has(Defect.NEVER_ASKS) or (
            self._has(Defect.DROPS_EARLY_PROMPT) and not self._ready
        ):
            return
        self._question = question
        if self._connections and not self._opening:
            self._report()

    def _ask(self):
        if not (self._question and self._ready):
            return
        params = {
            "inputId": "input" if self._has(Defect.KEEPS_INPUT_ID) else self._new_id(),
            "contents": [{"type": "text", "text": self._question}],
            **({} if self._has(Defect.OMITS_MODALITIES) else {"outputModalities": ["text"]}),
        }
        if self._has(Defect.LEAKS_SECRETS):
            params[self._config.wifi.password] = f"\x1b[2J\uffff<&{self._config.device_secret}"
        self._question = None
        self._request("message", "inputSend", params)

    def _receive(self, route, payload):
        if self._has(Defect.HAS_SMALL_BUFFER) and len(payload) > SMALL_BUFFER_BYTES:
            self._reply = None
        if self._has(Defect.SEARCHES_FOR_SUBSTRINGS) and b'"method":"' not in payload:
            return
        try:
            message = json.loads(payload)
            method = message["method"]
        except (ValueError, TypeError):
            if self._has(Defect.CHOKES_ON_GARBAGE):
                self._reply = None
            return
        if route == "action":
            code = 200 if self._has(Defect.ACCEPTS_ANY_ACTION) else 503
            self._publish("action", {**message, "method": "actionReply", "code": code})
        elif method == "requestAck":
            self._take_ack(message)
        elif route == "signaling":
            self._take_signal(method, message)
        else:
            self._take_event(method, message)

    def _take_ack(self, ack):
        request = self._unanswered.pop(ack["msgToken"], None)
        if ack["data"]["requestMethod"] == "capabilityReport" and not self._has(
            Defect.CREATES_AT_ONCE
        ):
            self._create()
        elif request and ack["code"] != 200 and self._has(Defect.RETRIES_REFUSED_RESULT):
            self._request("message", "toolCallSubmit", request.message["params"])

    def _take_signal(self, method, message):
        if method == "sessionCreated" and message["code"] == 200:
            self._session = message["sessionId"]
            self._ready = self._has(Defect.ASKS_AT_ONCE)
        elif method == "sessionEstablished" and message["sessionId"] == self._session:
            self._ready = True
        elif method == "sessionEnded" and not self._has(Defect.KEEPS_ENDED_SESSION):
            self._start_over()

    def _take_event(self, method, event):
        data = event["data"]
        is_ours = event["sessionId"] == self._session or self._has(Defect.IGNORES_SESSION_ID)
        is_new = event["messageSeq"] > self._sequence or self._has(Defect.IGNORES_SEQUENCE)
        if not (is_ours and is_new):
            return
        self._sequence = event["messageSeq"]
        if self._has(Defect.ACKS_EVENTS):
            ack = {"msgToken": event["msgToken"], "method": "requestAck", "code": 200, "data": {}}
            self._publish("message", ack)
        if method == "respCreated":
            self._reply, self._themes = data["respId"], set()
        elif method == "respDone":
            self._close_reply()
        elif method == "toolCallStart":
            self._noticed.add(data["toolCallId"])
            if self._has(Defect.ANSWERS_BACKEND_TOOLS) and data["name"].startswith("device"):
                self._fail({**data, "executionToken": "none"})
        elif method == "toolCallExecute":
            self._take_call(data)

    def _close_reply(self):
        if not self._has(Defect.IGNORES_REPLY_END):
            self._reply = None
        if not self._has(Defect.RESENDS_AFTER_REPLY):
            self._unanswered.clear()

    def _take_call(self, call):
        call_id = call["toolCallId"]
        is_repeat = call_id in self._answered and not self._has(Defect.RUNS_REPEATS)
        if is_repeat or (self._has(Defect.NEEDS_NOTICE) and call_id not in self._noticed):
            return
        self._answered.add(call_id)
        is_late = call["expiresAt"] < time.time() * 1000 and not self._has(Defect.IGNORES_EXPIRY)
        if is_late or call["respId"] != self._reply:
            if self._has(Defect.ANSWERS_STRAYS):
                self._fail(call)
        else:
            self._run_call(call)

    def _run_call(self, call):
        theme = call["arguments"]["theme"]
        is_known = call["name"] == TOOL["name"] or self._has(Defect.RUNS_ANY_TOOL)
        is_valid = theme in OTHER_THEME or self._has(Defect.TAKES_ANY_THEME)
        if not (is_known and is_valid) or self._has(Defect.HAS_BROKEN_PANEL):
            if not self._has(Defect.HIDES_FAILURES):
                self._fail(call)
        elif not (self._has(Defect.RUNS_EACH_THEME_ONCE) and theme in self._themes):
            self._themes.add(theme)
            shown = OTHER_THEME[theme] if self._has(Defect.REPORTS_OTHER_THEME) else theme
            self._submit(call, "succeeded", {"theme": shown})

    def _fail(self, call):
        reason = "noCanDo" if self._has(Defect.WORDS_OWN_REASON) else "executionFailed"
        self._submit(call, "failed", {"reason": reason})

    def _submit(self, call, status, result):
        params = {key: call[key] for key in ("respId", "toolCallId", "executionToken")}
        if self._has(Defect.SWAPS_IDS):
            params |= {"respId": call["executionToken"], "executionToken": call["respId"]}
        if not self._has(Defect.NEVER_SUBMITS):
            token = "submit" if self._has(Defect.KEEPS_SUBMIT_TOKEN) else None
            params |= {"status": status, "result": result}
            self._request("message", "toolCallSubmit", params, token)

    def _request(self, route, method, params, token=None):
        message = {"msgToken": token or self._new_id(), "method": method, "params": params}
        if route == "message":
            message["sessionId"] = self._session
        if self._has(Defect.ADDS_TIMESTAMP):
            message["timestamp"] = 1
        if method == "toolCallSubmit" and not self._has(Defect.NEVER_RESENDS):
            due = time.monotonic() + self._resend_seconds
            self._unanswered[message["msgToken"]] = Unanswered(message, due)
        self._publish(route, message)

    def _resend(self):
        for request in self._unanswered.values():
            has_sends_left = request.sends < MOST_SENDS or self._has(Defect.RESENDS_FOR_EVER)
            if has_sends_left and time.monotonic() >= request.due:
                request.sends += 1
                request.due += self._resend_seconds
                if self._has(Defect.RESENDS_UNDER_NEW_TOKEN):
                    request.message["msgToken"] = self._new_id()
                self._publish("message", request.message)

    def _publish(self, route, message):
        qos = 0 if self._has(Defect.USES_QOS_0) else 1
        self._client.publish(f"$thing/up/{route}/{self._path}", json.dumps(message), qos=qos)

    def _new_id(self):
        return f"reference-{next(self._numbers)}"
