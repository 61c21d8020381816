"""A port in CPython that uses docs/wire.md alone: a conversation, and the thing model.

Its display is a variable. It does not cancel, end a session, register, update or upload.
"""

import base64
import hmac
import json
import secrets
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from paho.mqtt.client import MQTT_ERR_SUCCESS, Client
from paho.mqtt.enums import CallbackAPIVersion

VERSION = "1.2.0"
THEMES = ("light", "dark")  # in the order of the thing model's numbers
TOOL = {"name": "set_local_display_theme", "interactionType": "action", "schemaRevision": 1}
OFFER = {"inputModalities": ["text"], "outputModalities": ["text"], "frontendTools": [TOOL]}
ROUTES = ("signaling", "message", "property", "action")
MOST_SENDS = 3
TICK_SECONDS = 0.02
ESTABLISH_SECONDS = 30
LONGEST_PAUSE_SECONDS = 60
TOKEN_MEMORY_SECONDS = 30


@dataclass
class Request:
    """One that awaits its answer."""

    route: str
    message: dict
    first_sent: float
    sends: int = 1


class ReferenceDevice:
    """Use it as a context manager. Only `ask` is for other threads."""

    resend_seconds = 10
    first_pause_seconds = 0.5
    qos = 1

    def __init__(self, product_id, device_name, secret, host, port, ca_file=None):
        self.theme = "light"
        self.texts = []  # what a screen would show
        self.client_id = f"{product_id}&{device_name}"
        self.path = f"{product_id}/{device_name}"
        self.secret = secret
        self.question = None
        self.recent_commands = {}  # by route and token: the command, its outcome, and the time
        self._broker = (host, port)
        self._ca_file = ca_file
        self._boot_id, self._numbers = secrets.token_hex(4), count(1)
        self._pause = self.first_pause_seconds
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def ask(self, question):
        """It goes out as soon as there is a session with no turn under way."""
        self.question = question

    # The connection

    def _run(self):
        while not self._stopping.is_set():
            self.forget_session()
            with suppress(OSError):
                self.connect()
                while not self._stopping.is_set():
                    if self.client.loop(TICK_SECONDS) != MQTT_ERR_SUCCESS:
                        break
                    self.tick()
                self.client.disconnect()
            self._stopping.wait(self._next_pause())

    def _next_pause(self):
        pause, self._pause = self._pause, min(self._pause * 2, LONGEST_PAUSE_SECONDS)
        return pause

    def connect(self):
        user = f"{self.client_id};12010126;{secrets.token_hex(4)};2147483647"
        self.client = Client(CallbackAPIVersion.VERSION2, self.client_id)
        self.client.username_pw_set(user, f"{self.sign(user)};hmacsha256")
        if self._ca_file:
            self.client.tls_set(self._ca_file)
        self.client.on_connect = lambda *_: self.client.subscribe([(t, 1) for t in self.filters()])
        self.client.on_subscribe = lambda *_: self.subscribed()
        self.client.on_message = lambda _client, _data, message: self.receive(
            message.topic.split("/")[2], message.payload
        )
        self.client.connect(*self._broker, keepalive=30)
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def sign(self, user):
        return hmac.new(base64.b64decode(self.secret), user.encode(), "sha256").hexdigest()

    def filters(self):
        return [f"$thing/down/{route}/{self.path}" for route in ROUTES]

    def subscribed(self):
        self.report("reportInfo", {"version": VERSION})
        self.report("report", {"theme": THEMES.index(self.theme)})
        self.start_over()

    def publish(self, route, message):
        self.client.publish(f"$thing/up/{route}/{self.path}", json.dumps(message), self.qos)

    def receive(self, route, payload):
        with suppress(ValueError, LookupError, TypeError):  # malformed, and so dropped
            message = json.loads(payload)
            if message["method"] in ("control", "action"):
                self.take_command(route, message)
            elif "eventSeq" in message or "messageSeq" in message:
                self.take_event(message)
            elif request := self.unanswered.pop(message["msgToken"], None):
                self.take_answer(request, message)

    def new_id(self):
        return f"{self._boot_id}-{next(self._numbers)}"

    # Requests

    def request(self, route, method, params):
        session = {"sessionId": self.session_id} if self.session_id else {}
        message = {"msgToken": self.new_id(), "method": method, **session, "params": params}
        request = self.unanswered[message["msgToken"]] = Request(route, message, time.monotonic())
        self.publish(route, message)
        return request

    def tick(self):
        now = time.monotonic()
        if self.retry_at and now >= self.retry_at:
            self.start_over()
        if self.question and self.is_established and not self.input_id:
            self.send_question()
        for request in list(self.unanswered.values()):
            if now >= request.first_sent + request.sends * self.resend_seconds:
                self.overdue(request)

    def overdue(self, request):
        if request.sends < MOST_SENDS:
            self.resend(request)
        else:
            self.client.disconnect()

    def resend(self, request):
        request.sends += 1
        self.publish(request.route, request.message)

    def take_answer(self, request, answer):
        match request.message["method"], answer["code"]:
            case _, 404:
                self.start_over()
            case "capabilityReport", 200:
                self.create_session()
            case "sessionCreate", 200:
                self.session_id = answer["sessionId"]
                self.retry_at = time.monotonic() + ESTABLISH_SECONDS
            case "capabilityReport" | "sessionCreate", _:
                self.retry_at = time.monotonic() + self._next_pause()
            case "inputSend", code if code != 200:
                self.end_turn()

    # The session

    def forget_session(self):
        self.session_id = self.retry_at = self.input_id = self.reply_id = None
        self.is_established = False
        self.marks = {"eventSeq": 0, "messageSeq": 0}
        self.seen_calls = set()
        self.unanswered = {}

    def start_over(self):
        self.forget_session()
        kinds = {"purposes": ["aiConversation"], "transports": ["none"], "features": []}
        self.request("signaling", "capabilityReport", {"revision": 1, **kinds, **OFFER})

    def create_session(self):
        kinds = {"purpose": "aiConversation", "transport": "none", "tracks": []}
        self.request("signaling", "sessionCreate", {**kinds, **OFFER})

    def send_question(self):
        text, self.question, self.input_id = self.question, None, self.new_id()
        contents = [{"type": "text", "text": text}]
        params = {"inputId": self.input_id, "contents": contents, "outputModalities": ["text"]}
        self.request("message", "inputSend", params)

    def take_event(self, event):
        counter = "eventSeq" if "eventSeq" in event else "messageSeq"
        if self.is_ours(event) and self.is_new(event, counter) and self.is_of_this_turn(event):
            self.marks[counter] = event[counter]
            self.apply(event["method"], event["data"])

    def is_ours(self, event):
        return event["sessionId"] == self.session_id

    def is_new(self, event, counter):
        return event[counter] > self.marks[counter]

    def is_of_this_turn(self, event):
        data = event["data"]
        if "respId" in data and event["method"] != "respCreated":
            return data["respId"] == self.reply_id
        return data.get("inputId", self.input_id) == self.input_id

    def apply(self, method, data):
        match method:
            case "sessionEstablished":
                self.is_established, self.retry_at = True, None
                self._pause = self.first_pause_seconds
            case "sessionEnded":
                self.start_over()
            case "sessionError" if not data["retryable"]:
                if data.get("scope", "session") == "session":
                    self.start_over()
                elif data["scope"] != "tool":
                    self.end_turn()
            case "respCreated":
                self.reply_id = data["respId"]
            case "respTextDone":
                self.texts.append(data["text"])
            case "respDone":
                self.end_turn()
            case "toolCallExecute":
                self.take_call(data)

    def end_turn(self):
        self.input_id = self.reply_id = None
        self.unanswered = {}

    # At most once

    def take_call(self, call):
        if call["toolCallId"] in self.seen_calls:
            return
        self.seen_calls.add(call["toolCallId"])
        if time.time() * 1000 >= call["expiresAt"]:
            return
        if call["name"] == TOOL["name"] and call["arguments"] in [{"theme": t} for t in THEMES]:
            self.show(call["arguments"]["theme"])
            self.submit(call, "succeeded", {"theme": self.theme})
        else:
            self.submit(call, "failed", {"reason": "executionFailed"})

    def submit(self, call, status, result):
        ids = {key: call[key] for key in ("respId", "toolCallId", "executionToken")}
        self.request("message", "toolCallSubmit", {**ids, "status": status, "result": result})

    def show(self, theme):
        """A real port repaints here, and reads the display back before it claims success."""
        self.theme = theme
        self.report("report", {"theme": THEMES.index(theme)})

    # The thing model

    def report(self, method, params):
        self.publish("property", {"method": method, "msgToken": self.new_id(), "params": params})

    def take_command(self, route, command):
        now, key = time.monotonic(), (route, command["msgToken"])
        self.recent_commands = {
            each: known
            for each, known in self.recent_commands.items()
            if now - known[-1] < TOKEN_MEMORY_SECONDS
        }
        if key not in self.recent_commands:
            self.recent_commands[key] = (command, self.obey(command), now)
        first, outcome, _ = self.recent_commands[key]
        code, words = outcome if first == command else (409, "requestConflict")
        echo = {name: command[name] for name in ("msgToken", "actionID") if name in command}
        method = "actionReply" if route == "action" else "controlReply"
        self.publish(route, {"method": method, **echo, "code": code, "msg": words, "data": {}})

    def obey(self, command):
        if command["method"] == "action" and command["actionID"] != "setTheme":
            return 503, "actionUnavailable"
        if command.get("params") not in [{"theme": number} for number in range(len(THEMES))]:
            return 400, "invalidRequest"
        self.show(THEMES[command["params"]["theme"]])
        return 200, "success"
