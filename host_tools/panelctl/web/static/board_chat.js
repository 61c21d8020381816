// The board's conversation, as its own console tells it. What the platform sent does not count.

import { Chat } from "./chat.js";
import { byId } from "./dom.js";
import { post } from "./server.js";

export class BoardChat {
  #chat;
  #board = null;
  #waiting = false; // a question from a page has not yet left the board

  constructor(report) {
    this.#chat = new Chat(byId("board-chat"), {
      ask: (text) => report(post("/page/ask", { text })),
      cancel: () => report(post("/page/cancel")),
    });
  }

  clear() {
    this.#waiting = false;
    this.#chat.clear();
  }

  show(board) {
    this.#board = board;
    this.#chat.enabled = board !== null && board.state !== "lost";
  }

  take(item) {
    if (item.kind === "question") {
      this.#waiting = true;
      this.#chat.question(item.text);
    } else if (item.kind === "unsent") {
      this.#finish("failed", item.problem);
    } else if (item.kind === "board") {
      this.#takeEvent(item.event);
    }
  }

  #takeEvent(event) {
    const chat = this.#chat;
    switch (event.event) {
      case "asked":
        if (!this.#waiting) chat.question("(asked with a button)");
        this.#waiting = false;
        break;
      case "delta":
        chat.delta(event.index, event.text ?? "");
        break;
      case "text":
        chat.text(event.index, (event.text ?? "") + (event.cut ? "…" : ""));
        break;
      case "media":
        chat.note(`Attached: ${event.type} ${event.description ?? ""}`);
        break;
      case "tool":
        chat.tool(event);
        break;
      case "action": {
        const proof = event.name === "setTheme" ? this.#board?.proof : null;
        chat.tool({ name: event.name, status: `answered ${event.code}`, proof });
        break;
      }
      case "reply":
        chat.finish(event.status, event.reason);
        break;
      case "error":
        if (this.#waiting) this.#finish("failed", event.message);
        break;
      case "dropped":
        if (event.reason === "questionCancelled") this.#finish("cancelled");
        break;
      case "boot":
        if (chat.busy) this.#finish("failed", "the board restarted");
        break;
    }
  }

  #finish(status, reason) {
    this.#waiting = false;
    this.#chat.finish(status, reason);
  }
}
