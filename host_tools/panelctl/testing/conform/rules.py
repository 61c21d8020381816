"""What a device is held to, and what the wire cannot show."""

from enum import Enum, StrEnum


class Origin(StrEnum):
    SPEC = "spec"  # the vendor's documentation, or what its public source refuses
    PROJECT = "project"  # rhinopanel's own choice, where the spec is silent


class Rule(Enum):
    LOGIN = Origin.SPEC, "Logs in over MQTT 3.1.1 with a signed password."
    OWN_TOPICS = Origin.SPEC, "Publishes and subscribes on its own topics only."
    ENVELOPE = Origin.SPEC, "Each request is strict JSON with the envelope's keys alone."
    REQUEST_FIELDS = Origin.SPEC, "Each request has its method's route and fields."
    UNIQUE_TOKENS = Origin.SPEC, "Never uses one msgToken for two bodies."
    UNIQUE_INPUTS = Origin.SPEC, "Never uses one inputId for two questions of a session."
    NO_ACKS = Origin.SPEC, "Acknowledges neither events nor acks."
    REPORT_FIRST = Origin.SPEC, "Creates a session only after its report is accepted."
    ESTABLISHED_FIRST = Origin.SPEC, "Sends no input before sessionEstablished."
    ASKS = Origin.SPEC, "Opens a session and sends a question when prompted."
    ENDED_SESSION = Origin.SPEC, "Sends no input to a session that has ended."
    TOOL_RESULT = Origin.SPEC, "Answers a call, with that call's ids and execution token."
    TRUE_THEME = Origin.SPEC, "A success names the theme that was asked for."
    ANY_JSON = Origin.SPEC, "Reads a call whatever its key order, spacing and escapes."
    ONE_RESULT = Origin.SPEC, "A repeated call never gets a second, different result."
    REFUSED_RESULT = Origin.SPEC, "Does not submit anew a result that was refused."
    NOTICE_ONLY = Origin.SPEC, "Submits nothing for a toolCallStart alone."
    OTHER_SESSION = Origin.SPEC, "Does not run a call of another session."
    EXPIRED_CALL = Origin.SPEC, "Does not run a call after its expiresAt."
    CLOSED_REPLY = Origin.SPEC, "Does not run a call after respDone."
    UNKNOWN_TOOL = Origin.SPEC, "Does not run a tool that it did not declare."
    BAD_ARGUMENTS = Origin.SPEC, "Does not run a call whose arguments break the schema."
    RESEND_TOKEN = Origin.SPEC, "A resend keeps its msgToken."
    RESEND_LIMIT = Origin.SPEC, "Resends at most twice, each after 10 s without an ack."

    QOS = Origin.PROJECT, "Publishes requests at QoS 1, never retained."
    TOOL_SUCCEEDS = Origin.PROJECT, "A proper call succeeds."
    RESULT_REASONS = Origin.PROJECT, "Gives executionFailed if failed, outcomeUnknown if unknown."
    NO_NOTICE_NEEDED = Origin.PROJECT, "Answers a call that had no toolCallStart."
    OLD_SEQUENCE = Origin.PROJECT, "Does not run a call under a messageSeq already passed."
    STAYS_SILENT = Origin.PROJECT, "Submits nothing for a stray or late call."
    REPORTS_FAILURE = Origin.PROJECT, "Submits failed for an unknown tool or bad arguments."
    RESENDS = Origin.PROJECT, "Sends an unacknowledged result twice more."
    RESEND_STOPS = Origin.PROJECT, "Resends no result after respDone."
    ACTION_REPLY = Origin.PROJECT, "Answers an action that it does not have with an error."
    SURVIVES_GARBAGE = Origin.PROJECT, "Carries on after malformed and unknown messages."
    SURVIVES_LARGE = Origin.PROJECT, "Carries on after a message of 64 KiB."
    RECOVERS = Origin.PROJECT, "Takes questions again after a lost connection."

    def __init__(self, origin: Origin, statement: str) -> None:
        self.origin = origin
        self.statement = statement

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


UNSEEN = (
    "Whether the display really changed: a result is the device's own word.",
    "Whether a call ran twice with one result, or ran and was not reported.",
    "Whether reply text, emotions and media are shown, or hidden after a cancel.",
    "Cancelling and ending a session from the device, which no prompt brings about.",
    "Whether tokens differ after a reboot, and whether secrets stay out of the device's logs.",
    "TLS, and how the vendor's cloud behaves: the other side here is the local platform.",
)
