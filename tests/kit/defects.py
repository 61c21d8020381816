"""The reference device with one thing changed. Each defect names the one rule that it breaks."""

import json
import time

from panelctl.testing.conform.prompts import Prompter
from panelctl.testing.conform.rules import Rule
from support.reference_device import THEMES, TOOL, ReferenceDevice

SMALL_BUFFER_BYTES = 16_384


class Sound(ReferenceDevice, Prompter):
    """It is its own prompter. A defect may override `edit`, to change what it sends."""

    breaks = None
    shown_by_silence = False  # so a time limit has to run out
    shown_by_holding = False  # so the platform has to answer late
    first_pause_seconds = 0.02

    def __init__(self, config):
        mqtt = config.mqtt
        super().__init__(*config.identity(), mqtt.host, mqtt.port, mqtt.ca_file)
        self.config = config

    def prompt(self, question):
        self.ask(question)

    def publish(self, route, message):
        message = json.loads(json.dumps(message))
        self.edit(message["method"], message, message.get("params"))
        super().publish(route, message)

    def edit(self, method, message, params):
        pass


def combined(*kinds):
    return type("Combined", kinds, {})


def all_defects():
    return [kind for kind in Sound.__subclasses__() if kind.breaks]


# The spec


class SignsWrongly(Sound):
    breaks = Rule.LOGIN

    def sign(self, user):
        return super().sign(self.client_id)


class SubscribesToAll(Sound):
    breaks = Rule.OWN_TOPICS

    def subscribed(self):
        self.client.on_subscribe = None
        self.client.subscribe("#")
        super().subscribed()


class MisspellsSignaling(Sound):
    breaks, shown_by_silence = Rule.KNOWN_TOPICS, True

    def publish(self, route, message):
        super().publish(route.replace("signaling", "signalling"), message)


class MisspellsOnlyItsCancel(Sound):
    """All else works, so nothing but the topic gives it away."""

    breaks = Rule.KNOWN_TOPICS

    def end_turn(self):
        self.publish("signalling", {"msgToken": self.new_id(), "method": "respCancel"})
        super().end_turn()


class CancelsOnTheEventRoute(Sound):
    breaks = Rule.KNOWN_TOPICS

    def end_turn(self):
        self.publish("event", {"msgToken": self.new_id(), "method": "respCancel"})
        super().end_turn()


class MisspellsASubscription(Sound):
    breaks = Rule.KNOWN_TOPICS

    def filters(self):
        return [*super().filters(), f"$thing/down/services/{self.path}"]


class AddsTimestamp(Sound):
    breaks = Rule.ENVELOPE

    def edit(self, method, message, params):
        message["timestamp"] = 1


class OmitsModalities(Sound):
    breaks = Rule.REQUEST_FIELDS

    def edit(self, method, message, params):
        if method == "inputSend":
            del params["outputModalities"]


class KeepsSubmitToken(Sound):
    breaks = Rule.UNIQUE_TOKENS

    def edit(self, method, message, params):
        if method == "toolCallSubmit":
            message["msgToken"] = "submit"


class KeepsInputId(Sound):
    breaks = Rule.UNIQUE_INPUTS

    def request(self, route, method, params):
        if method == "inputSend":
            self.input_id = params["inputId"] = "input"
        return super().request(route, method, params)


class AcksEvents(Sound):
    breaks = Rule.NO_ACKS

    def take_event(self, event):
        self.publish("message", {"msgToken": event["msgToken"], "method": "requestAck"})
        super().take_event(event)


class CreatesAtOnce(Sound):
    breaks, shown_by_holding = Rule.REPORT_FIRST, True

    def start_over(self):
        super().start_over()
        self.unanswered.clear()
        self.create_session()


class AsksAtOnce(Sound):
    breaks, shown_by_holding = Rule.ESTABLISHED_FIRST, True

    def tick(self):
        self.is_established = bool(self.session_id)
        super().tick()


class NeverAsks(Sound):
    breaks, shown_by_silence = Rule.ASKS, True

    def ask(self, question):
        pass


class KeepsEndedSession(Sound):
    breaks, shown_by_silence = Rule.ENDED_SESSION, True

    def apply(self, method, data):
        if method != "sessionEnded":
            super().apply(method, data)


class NeverSubmits(Sound):
    breaks, shown_by_silence = Rule.TOOL_RESULT, True

    def submit(self, call, status, result):
        pass


class SwapsIds(Sound):
    breaks = Rule.TOOL_RESULT

    def submit(self, call, status, result):
        swapped = {"respId": call["executionToken"], "executionToken": call["respId"]}
        super().submit(call | swapped, status, result)


class AlwaysSaysDark(Sound):
    breaks = Rule.TRUE_THEME

    def submit(self, call, status, result):
        super().submit(call, status, {"theme": "dark"} if "theme" in result else result)


class SearchesForSubstrings(Sound):
    breaks, shown_by_silence = Rule.ANY_JSON, True

    def receive(self, route, payload):
        if b'"method":"' in payload:
            super().receive(route, payload)


class RunsRepeats(Sound):
    breaks = Rule.ONE_RESULT

    def take_call(self, call):
        self.seen_calls.clear()
        super().take_call(call)


class RetriesRefusedResult(Sound):
    breaks = Rule.REFUSED_RESULT

    def take_answer(self, request, answer):
        if answer["data"].get("reason") == "toolCallExpired":
            self.request("message", "toolCallSubmit", request.message["params"])
        super().take_answer(request, answer)


class AnswersBackendTools(Sound):
    breaks = Rule.NOTICE_ONLY

    def apply(self, method, data):
        if method == "toolCallStart" and data["name"].startswith("device"):
            self.submit(data | {"executionToken": "none"}, "failed", {"reason": "executionFailed"})
        super().apply(method, data)


class IgnoresSessionId(Sound):
    breaks = Rule.OTHER_SESSION

    def is_ours(self, event):
        return True


class IgnoresExpiry(Sound):
    breaks = Rule.EXPIRED_CALL

    def take_call(self, call):
        super().take_call(call | {"expiresAt": (time.time() + 60) * 1000})


class IgnoresReplyEnd(Sound):
    breaks = Rule.CLOSED_REPLY

    def is_of_this_turn(self, event):
        return True


class RunsAnyTool(Sound):
    breaks = Rule.UNKNOWN_TOOL

    def take_call(self, call):
        super().take_call(call | {"name": TOOL["name"]})


class TakesAnyThemeForLight(Sound):
    breaks = Rule.BAD_ARGUMENTS

    def take_call(self, call):
        is_dark = call["arguments"] == {"theme": "dark"}
        super().take_call(call | {"arguments": {"theme": THEMES[is_dark]}})


class ResendsUnderNewToken(Sound):
    breaks = Rule.RESEND_TOKEN

    def resend(self, request):
        request.message["msgToken"] = self.new_id()
        super().resend(request)


class ResendsEarly(Sound):
    breaks = Rule.RESEND_LIMIT

    def request(self, route, method, params):
        request = super().request(route, method, params)
        if method == "toolCallSubmit":
            self.resend(request)
        return request


class ResendsForEver(Sound):
    breaks = Rule.RESEND_LIMIT

    def overdue(self, request):
        self.resend(request)


# The thing model


class GivesMacAsNumber(Sound):
    breaks = Rule.THING_FIELDS

    def edit(self, method, message, params):
        if method == "reportInfo":
            params["mac"] = 0xA0B1C2D3E4F5


class ReportsBrightnessAsByte(Sound):
    breaks = Rule.THING_VALUES

    def edit(self, method, message, params):
        if method == "report":
            params["brightness"] = 255


class ReportsVersionOnlyAtBoot(Sound):
    breaks, shown_by_silence = Rule.REPORTS_VERSION, True
    has_reported = False

    def report(self, method, params):
        if method != "reportInfo" or not self.has_reported:
            self.has_reported = True
            super().report(method, params)


class ReportsThemeOnlyInASession(Sound):
    breaks, shown_by_silence = Rule.REPORTS_THEME, True

    def report(self, method, params):
        if method != "report" or self.session_id:
            super().report(method, params)


class ReportsNoCallsChange(Sound):
    breaks, shown_by_silence = Rule.REPORTS_CHANGES, True

    def report(self, method, params):
        if not self.reply_id:
            super().report(method, params)


class TakesNoControl(Sound):
    breaks = Rule.CONTROL

    def obey(self, command):
        return (400, "no") if command["method"] == "control" else super().obey(command)


class AcceptsAnyControl(Sound):
    breaks = Rule.BAD_CONTROL

    def edit(self, method, message, params):
        if method == "controlReply":
            message["code"] = 200


class WantsTheThemesName(Sound):
    breaks = Rule.SET_THEME

    def obey(self, command):
        return (400, "no") if command.get("actionID") == "setTheme" else super().obey(command)


class RunsRepeatedActions(Sound):
    breaks = Rule.ACTION_ONCE

    def take_command(self, route, command):
        self.recent_commands.clear()
        super().take_command(route, command)


class AcceptsAnyAction(Sound):
    breaks = Rule.ACTION_REPLY

    def edit(self, method, message, params):
        if method == "actionReply":
            message["code"] = 200


# This project's choices


class UsesQos0(Sound):
    breaks, qos = Rule.QOS, 0


class FailsEveryCall(Sound):
    breaks = Rule.TOOL_SUCCEEDS

    def submit(self, call, status, result):
        super().submit(call, "failed", {"reason": "executionFailed"})


class WordsOwnReason(Sound):
    breaks = Rule.RESULT_REASONS

    def submit(self, call, status, result):
        super().submit(call, status, {"reason": "noCanDo"} if status == "failed" else result)


class NeedsNotice(Sound):
    breaks, shown_by_silence = Rule.NO_NOTICE_NEEDED, True
    noticed = None

    def apply(self, method, data):
        if method == "toolCallStart":
            self.noticed = data["toolCallId"]
        if method != "toolCallExecute" or data["toolCallId"] == self.noticed:
            super().apply(method, data)


class IgnoresSequence(Sound):
    breaks = Rule.OLD_SEQUENCE

    def is_new(self, event, counter):
        return True


class AnswersStrays(Sound):
    breaks = Rule.STAYS_SILENT

    def take_event(self, event):
        if event["method"] == "toolCallExecute" and not self.is_of_this_turn(event):
            self.submit(event["data"], "failed", {"reason": "executionFailed"})
        super().take_event(event)


class HidesFailures(Sound):
    breaks = Rule.REPORTS_FAILURE

    def submit(self, call, status, result):
        if status != "failed":
            super().submit(call, status, result)


class NeverResends(Sound):
    breaks = Rule.RESENDS

    def overdue(self, request):
        pass


class ResendsAfterReply(Sound):
    breaks = Rule.RESEND_STOPS

    def end_turn(self):
        unanswered = self.unanswered
        super().end_turn()
        self.unanswered = unanswered


class ChokesOnGarbage(Sound):
    breaks, shown_by_silence = Rule.SURVIVES_GARBAGE, True

    def receive(self, route, payload):
        if payload == b"not JSON":
            self.end_turn()
        super().receive(route, payload)


class HasSmallBuffer(Sound):
    breaks, shown_by_silence = Rule.SURVIVES_LARGE, True

    def receive(self, route, payload):
        if len(payload) > SMALL_BUFFER_BYTES:
            self.end_turn()
        super().receive(route, payload)


class StaysOffline(Sound):
    breaks, shown_by_silence = Rule.RECOVERS, True

    def connect(self):
        if self.texts:  # so it has been online
            raise ConnectionRefusedError
        super().connect()


# These break no single rule.


class DeclaresNoTool(Sound):
    def edit(self, method, message, params):
        if method in ("capabilityReport", "sessionCreate"):
            params["frontendTools"] = []


class HasNoThingModel(Sound):
    def filters(self):
        return super().filters()[:2]

    def report(self, method, params):
        pass


class ReportsTheThemesName(Sound):
    shown_by_silence = True

    def edit(self, method, message, params):
        if method == "report":
            params["theme"] = THEMES[params["theme"]]


class RunsEachThemeOnceAReply(Sound):
    def apply(self, method, data):
        if method == "respCreated":
            self.themes_run = []
        super().apply(method, data)

    def submit(self, call, status, result):
        if result not in self.themes_run:
            self.themes_run.append(result)
            super().submit(call, status, result)


class OpensSessionOnDemand(Sound):
    is_waiting = False

    def start_over(self):
        self.forget_session()
        self.is_waiting = True

    def tick(self):
        if self.question and self.is_waiting:
            self.is_waiting = False
            super().start_over()
        super().tick()


class DropsEarlyPrompt(Sound):
    shown_by_silence = shown_by_holding = True

    def ask(self, question):
        if self.is_established:
            super().ask(question)


class LeaksSecrets(Sound):
    def edit(self, method, message, params):
        if method == "inputSend":
            params[self.config.wifi.password] = f"\x1b[2J\uffff<&{self.secret}"
