"""Every field of a message from the platform that this agent reads."""

import json

from micropython import const

from ..wire import slot
from ..wire.reader import BOOLEAN, COMPACT, ID, NUMBER, ROOT, TEXT, Reader

ID_SIZE = const(128)
TEXT_SIZE = const(1024)
_ARGUMENTS_SIZE = const(512)
_REASON_SIZE = const(40)
_WORD_SIZE = const(23)  # more than any word that is compared
_MEMORY_SIZE = const(4344)


class Envelope(Reader):
    """The latest message, one slot a field. The next message overwrites them."""

    def __init__(self) -> None:
        super().__init__(_MEMORY_SIZE)
        field = self.field
        data = self.scope(ROOT, "data")
        result = self.scope(data, "result")

        self.token = field(ROOT, "msgToken", ID, ID_SIZE)
        self.method = field(ROOT, "method", TEXT, _WORD_SIZE)
        self.session_id = field(ROOT, "sessionId", ID, ID_SIZE)
        self.code = field(ROOT, "code", NUMBER)
        self.event_sequence = field(ROOT, "eventSeq", NUMBER)
        self.message_sequence = field(ROOT, "messageSeq", NUMBER)

        # Answers to requests, and news of the session.
        self.request_method = field(data, "requestMethod", TEXT, _WORD_SIZE)
        self.reason = field(data, "reason", TEXT, _REASON_SIZE)
        self.state = field(data, "state", TEXT, _WORD_SIZE)
        self.accepted_revision = field(result, "acceptedRevision", NUMBER)
        self.current_revision = field(data, "currentRevision", NUMBER)
        self.retryable = field(data, "retryable", BOOLEAN)
        self.error_scope = field(data, "scope", TEXT, _WORD_SIZE)
        self.endpoint_epoch = field(data, "endpointEpoch", NUMBER)
        self.event_watermark = field(data, "eventWatermark", NUMBER)
        self.message_watermark = field(data, "messageWatermark", NUMBER)
        self.resume_allowed = field(data, "resumeAllowed", BOOLEAN)
        self.server_time = field(data, "serverRecvTime", NUMBER)

        # Replies.
        self.reply_id = field(data, "respId", ID, ID_SIZE)
        self.input_id = field(data, "inputId", ID, ID_SIZE)
        self.status = field(data, "status", TEXT, _WORD_SIZE)
        self.content_index = field(data, "contentIndex", NUMBER)
        self.emoji = field(data, "emoji", TEXT, 4)
        self.media_type = field(data, "mediaType", TEXT, 8)
        self.text = field(data, "text", TEXT, TEXT_SIZE)
        self.alias(data, "delta")
        self.alias(data, "description")

        # Tool calls and actions.
        self.call_id = field(data, "toolCallId", ID, ID_SIZE)
        self.is_frontend = field(data, "isFrontend", BOOLEAN)
        self.interaction_type = field(data, "interactionType", TEXT, 8)
        self.execution_token = field(data, "executionToken", ID, ID_SIZE)
        self.expires_at = field(data, "expiresAt", NUMBER)
        self.name = field(data, "name", ID, ID_SIZE)
        self.alias(ROOT, "actionID")
        self.alias(ROOT, "actionId")

        # No message has more than one of these objects.
        self.details = field(data, "arguments", COMPACT, _ARGUMENTS_SIZE)
        self.alias(ROOT, "params")
        self.alias(data, "selected")
        self.alias(data, "controls")

    def parse_details(self) -> dict:
        """`details` as a dictionary, which is empty if they are absent or cut. Allocates."""
        complete = slot.present(self.details) and not slot.was_cut(self.details)
        return json.loads(slot.text(self.details)) if complete else {}
