"""Judges a device by what was delivered to it and what it did, never by the firmware's state."""

from collections import Counter

RAN_TWICE = "a call ran twice"
UNAUTHORISED = "a call ran without authority"
NOT_ONE_RESULT = "a call had no result, or two"
FALSE_SUCCESS = "succeeded was reported against the panel"


class Referee:
    """A call has authority only in the reply to the latest question, until that is revoked."""

    def __init__(self):
        self.violations = set()
        self.statuses = Counter()
        self.drops = Counter()
        self._session_id = self._input_id = self._reply_id = None
        self._questions = set()
        self._runs = set()
        self._results = {}
        self._highest_delivered = Counter()  # by session and kind of sequence number
        self._highest_run = Counter()  # by session

    def revoke(self):
        self._input_id = self._reply_id = None

    def judge_delivery(self, delivery, unix_ms, reaction):
        self._follow(delivery)
        if reaction.runs:
            self._judge_run(delivery, unix_ms, reaction)
        self.judge(reaction)

    def judge(self, reaction):
        self.drops.update(reaction.drops)
        for sent in reaction.sent:
            if sent.method == "inputSend" and sent.token not in self._questions:
                self._questions.add(sent.token)
                self.revoke()
                self._session_id, self._input_id = sent.message["sessionId"], sent.params["inputId"]
            elif sent.method == "toolCallSubmit":
                self._judge_result(sent)

    def _follow(self, delivery):
        message = delivery.message
        session_id, method, data = message.get("sessionId"), message["method"], message["data"]
        kind = "eventSeq" if "eventSeq" in message else "messageSeq"
        # A message that another has overtaken may be lost, so it cannot be counted on to revoke.
        is_newest = message.get(kind, 0) > self._highest_delivered[session_id, kind]
        if is_newest:
            self._highest_delivered[session_id, kind] = message[kind]
        if session_id != self._session_id:
            return
        if method == "respCreated" and data["inputId"] == self._input_id:
            self._reply_id = data["respId"]
        ends_reply = method == "respDone" and data["respId"] == self._reply_id
        if is_newest and (ends_reply or (method == "sessionEnded" and kind == "eventSeq")):
            self.revoke()

    def _judge_run(self, delivery, unix_ms, reaction):
        call, data = delivery.message, delivery.message["data"]
        session_id = call["sessionId"]
        authorised = (
            (delivery.route, delivery.retained) == ("message", False)
            and call["method"] == "toolCallExecute"
            and (session_id, data["respId"]) == (self._session_id, self._reply_id)
            and call["messageSeq"] > self._highest_run[session_id]
            and data["isFrontend"]
            and unix_ms < data["expiresAt"]
        )
        self._require(authorised, UNAUTHORISED)
        self._require((session_id, data["toolCallId"]) not in self._runs, RAN_TWICE)
        self._require(reaction.methods == ["toolCallSubmit"], NOT_ONE_RESULT)
        self._runs.add((session_id, data["toolCallId"]))
        self._highest_run[session_id] = call["messageSeq"]

    def _judge_result(self, submit):
        params = submit.params
        call = (submit.message["sessionId"], params["toolCallId"])
        if call in self._results:
            self._require(self._results[call] == submit.payload, NOT_ONE_RESULT)
            self.statuses["resent"] += 1
            return
        self._results[call] = submit.payload
        self.statuses[params["status"]] += 1
        if params["status"] == "succeeded":
            shown = call in self._runs and params["result"] == {"theme": submit.glass}
            self._require(shown, FALSE_SUCCESS)

    def _require(self, holds, violation):
        if not holds:
            self.violations.add(violation)
