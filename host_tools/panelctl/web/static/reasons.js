// A sentence for each reason why a turn or a call can fail.

const SENTENCES = new Map(
  Object.entries({
    // The platform's
    actionTimeout: "The board did not answer the action in time.",
    inputBusy: "The platform was still busy with another question.",
    payloadTooLarge: "The question is too long for the platform.",
    permissionDenied: "The platform does not allow this.",
    requestConflict: "The platform took this request for a repeat of another.",
    sessionNotFound: "The platform no longer has this session. Ask again.",
    toolCallExpired: "The tool's result came too late.",
    toolTimeout: "The tool's result did not reach the platform in time.",
    toolUnavailable: "That needs a tool that this endpoint does not have.",
    unsupportedCapability: "The platform does not offer what this question needs.",
    // A model's. The reply's last text names the fix.
    incompleteReply: "The model did not finish its reply.",
    modelCannotSee: "The model does not take images.",
    modelHasNoTools: "The model cannot call tools.",
    modelKeyRefused: "The model's server wants another key.",
    modelNotFound: "The model was not found.",
    modelRateLimited: "The model's limit is used up.",
    modelRefused: "The model's server refused the request.",
    modelTimeout: "The model took too long.",
    modelUnavailable: "The model could not answer.",
    toolRoundsExceeded: "The model kept calling tools.",
    // The agent's, for a turn
    connectionLost: "The connection to the platform was lost. Ask again once it is back.",
    outOfMemory: "The board had too little memory to send this. Ask in fewer words.",
    replyTimeout: "The platform fell silent, and the board gave up waiting.",
    sessionEnded: "The session ended. Ask again.",
    unsupportedModality: "This session does not take that kind of question.",
    // The agent's, for a call
    asReturned: "The tool itself reported this.",
    badArguments: "The board refused the arguments, and ran nothing.",
    panelDisagreed: "The panel did not read back as asked, so the change could not be confirmed.",
    panelSilent: "The panel does not answer.",
    proofTooLow: "The panel proves less than this board should. Run: panelctl doctor",
    raised: "The tool raised an error, so what it did is not known.",
    tooManyCalls: "This reply has made more calls than the board can keep track of.",
    tooSlow: "The change took too long to count as confirmed.",
    unknownTool: "The board has no such tool.",
    // The page's
    executionFailed: "The page refused the call, and changed nothing.",
    outcomeUnknown: "The page's colours did not change as asked.",
    boardRestarted: "The board restarted.",
    boardUnplugged: "The board was unplugged.",
    endNotSeen: "Its end was lost on the serial port.",
    // A call's status, where it has no reason
    failed: "The board refused this, or could not do it.",
    unknown: "The change could not be confirmed.",
  }),
);

export function explain(reason, status) {
  if (reason) return SENTENCES.get(reason) ?? `The reason given was “${reason}”.`;
  return SENTENCES.get(status) ?? "No reason was given.";
}
