"""The platform's part, played by a test one message at a time."""

from itertools import count

THEME_TOOL = "set_local_display_theme"
START_UNIX_MS = 1_800_000_000_000
TOKEN_LIFE_MS = 60_000
FIRST_PAUSE_MS = 750  # the longest that the pause after a first failure can be
ABSENT = object()


def changed(fields, changes):
    return {key: value for key, value in (fields | changes).items() if value is not ABSENT}


class Peer:
    """Methods that send return the device's reaction. Those named for a message only build it."""

    def __init__(self, device):
        self.device = device
        self.session_id = self.reply_id = self.input_id = None
        self._serials = count(1)

    def new_id(self, kind):
        return f"{kind}-{next(self._serials)}"

    def unix_ms(self):
        return START_UNIX_MS + self.device.elapsed_ms

    def ack(self, request, code=200, **data):
        answer = {"msgToken": request.token, "method": "requestAck", "code": code}
        outcome = {"result": {"state": "accepted"}} if code == 200 else {"reason": "refused"}
        return answer | {"data": {"requestMethod": request.method, **outcome, **data}}

    def accept(self, request, **result):
        return self.device.receive(request.route, self.ack(request, result=result))

    def refuse(self, request, code, **data):
        return self.device.receive(request.route, self.ack(request, code, **data))

    def answer(self, request, method, data, **changes):
        """Answers with a method of its own, such as sessionCreated."""
        fields = {"msgToken": request.token, "method": method, "code": 200, "data": data}
        return self.device.receive(request.route, changed(fields, changes))

    def tell_time(self, request):
        return self.answer(request, "getNtpReply", {"serverRecvTime": self.unix_ms()})

    def connect(self, *, clock=True):
        """Returns the capabilityReport."""
        report, time_request = self.device.do("connect").sent
        if clock:
            self.tell_time(time_request)
        return report

    def accept_report(self, report):
        return self.accept(report, acceptedRevision=report.params["revision"])

    def create(self, request, **changes):
        self.session_id = self.new_id("session")
        self.event_sequence = self.message_sequence = 0
        selected = {"transport": "none", "inputModalities": request.params["inputModalities"]}
        data = changed({"state": "negotiating", "selected": selected, "endpointEpoch": 1}, changes)
        return self.answer(request, "sessionCreated", data, sessionId=self.session_id)

    def open_session(self, report, **changes):
        self.create(self.accept_report(report).only("sessionCreate"), **changes)
        return self.announce("sessionEstablished", state="established")

    def reopen_session(self):
        return self.open_session(self.device.wait(FIRST_PAUSE_MS).only("capabilityReport"))

    def resume(self, request, **changes):
        data = {
            "state": "established",
            "resumeAllowed": True,
            "endpointEpoch": request.params["endpointEpoch"] + 1,
            "eventWatermark": self.event_sequence,
            "messageWatermark": self.message_sequence,
            "expiresAt": self.unix_ms() + 3_600_000,
            "controls": {"ai": {"inputId": "", "inputState": "paused", "activeRespIds": []}},
        }
        numbering = {"sessionId": self.session_id, "eventSeq": self.event_sequence}
        return self.answer(request, "sessionSnapshot", changed(data, changes), **numbering)

    def news(self, method, **data):
        self.event_sequence += 1
        numbering = {"sessionId": self.session_id, "eventSeq": self.event_sequence}
        code = {"code": 503} if method == "sessionError" else {}
        return {"msgToken": "shared", "method": method, **numbering, **code, "data": data}

    def announce(self, method, **data):
        return self.device.receive("signaling", self.news(method, **data))

    def event(self, method, **data):
        """Events share one token, since nothing may tell them apart by it."""
        data = changed({"respId": self.reply_id}, data)
        return self.renumbered({"msgToken": "shared", "method": method, "data": data})

    def renumbered(self, event, **changes):
        """An event under the session's next messageSeq. `changes` replace fields of its data."""
        self.message_sequence += 1
        numbering = {"sessionId": self.session_id, "messageSeq": self.message_sequence}
        return event | numbering | {"data": changed(event["data"], changes)}

    def send(self, event):
        return self.device.receive("message", event)

    def emit(self, method, **data):
        return self.send(self.event(method, **data))

    def begin_reply(self, question):
        self.reply_id, self.input_id = self.new_id("reply"), question.params["inputId"]
        return self.emit("respCreated", inputId=self.input_id)

    def open_reply(self):
        question = self.device.ask("Hello").only("inputSend")
        self.accept(question, state="accepted")
        self.begin_reply(question)

    def finish(self, status="completed", **data):
        return self.emit("respDone", inputId=self.input_id, status=status, **data)

    def call(self, theme="dark", **changes):
        data = {
            "toolCallId": self.new_id("tool"),
            "name": THEME_TOOL,
            "arguments": {"theme": theme},
            "isFrontend": True,
            "interactionType": "action",
            "executionToken": self.new_id("secret"),
            "expiresAt": self.unix_ms() + TOKEN_LIFE_MS,
        }
        return self.event("toolCallExecute", **data | changes)

    def execute(self, theme="dark", **changes):
        return self.send(self.call(theme, **changes))

    def submit(self, theme="dark", **changes):
        """Sends a call, and returns its toolCallSubmit."""
        return self.execute(theme, **changes).only("toolCallSubmit")

    def completes_a_turn(self):
        self.open_reply()
        submit = self.submit("dark")
        self.accept(submit, state="accepted")
        ended = self.finish().endings == [("completed", None)]
        return ended and submit.params["status"] == "succeeded" and self.device.glass == "dark"
