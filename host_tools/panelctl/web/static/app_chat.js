// The page's own conversation. It keeps the board's rules: a call runs at most once, and only
// within the reply to its own question, before any cancel and before its deadline.

import { AppSession } from "./app_session.js";
import { Chat } from "./chat.js";
import { byId } from "./dom.js";
import { runThemeTool, THEME_TOOL } from "./theme_tool.js";

export class AppChat {
  #chat = new Chat(byId("app-chat"), {
    ask: (text) => this.#ask(text).catch((error) => this.#fail(error.message)),
    cancel: () => this.#cancel(),
  });
  #session = null;
  #turn = null;
  #onProof;

  constructor(onProof) {
    this.#onProof = onProof;
  }

  async #ask(text) {
    const inputId = crypto.randomUUID();
    this.#turn = { inputId, respId: null, cancelled: false, calls: new Set() };
    this.#chat.question(text);
    if (!this.#session) {
      this.#session = new AppSession(
        (command, result) => this.#take(command, result),
        () => this.#fail("the connection was lost"),
      );
      await this.#session.open([THEME_TOOL]);
    }
    const contents = [{ type: "text", text }];
    this.#control("inputSend", { inputId, contents, outputModalities: ["text"] });
  }

  #cancel() {
    const turn = this.#turn;
    if (!turn) return;
    turn.cancelled = true;
    if (turn.respId) this.#control("respCancel", { respId: turn.respId });
  }

  #take(command, result) {
    const turn = this.#turn;
    if (command === "respCreated" && result.inputId === turn?.inputId) {
      turn.respId = result.respId;
      if (turn.cancelled) this.#cancel(); // only now is there an id to cancel it by
    }
    if (result.respId !== turn?.respId) return;
    if (command === "respDone") {
      this.#turn = null;
      this.#chat.finish(turn.cancelled ? "cancelled" : result.status, result.reason);
    } else if (!turn.cancelled) {
      if (command === "respTextDelta") this.#chat.delta(result.contentIndex, result.delta);
      if (command === "respTextDone") this.#chat.text(result.contentIndex, result.text);
      if (command === "toolCallExecute") this.#execute(result);
    }
  }

  #execute(call) {
    const { respId, toolCallId, executionToken, name } = call;
    if (this.#turn.calls.has(toolCallId) || Date.now() >= call.expiresAt) return;
    this.#turn.calls.add(toolCallId);
    const { status, result, proof } = runThemeTool(name, call.arguments);
    this.#chat.tool({ name, status, proof });
    this.#onProof(toolCallId, proof);
    this.#control("toolCallSubmit", { respId, toolCallId, executionToken, status, result });
  }

  #control(command, controlArguments) {
    const turn = this.#turn;
    this.#session?.control(command, controlArguments).catch((error) => {
      if (turn === this.#turn) this.#fail(error.message);
    });
  }

  /** The next question starts afresh, on a new endpoint. */
  #fail(reason) {
    this.#session?.close();
    if (this.#turn) this.#chat.finish("failed", reason);
    this.#session = this.#turn = null;
  }
}
