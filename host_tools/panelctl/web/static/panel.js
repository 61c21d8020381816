// The board's card: its picture, buttons and state.

import { byId, element, onSingleClick, printed, setBadge, setText } from "./dom.js";
import { Picture } from "./picture.js";

const NO_PICTURE = {
  version: null,
  note: "No board is attached. Start serve with --virtual cyd, or with --port PORT.",
};
const STATES = new Map([
  ["starting", ["Starting", "doubtful"]],
  ["errand", ["On an errand", "doubtful"]],
  ["joining", ["Joining Wi-Fi", "doubtful"]],
  ["connecting", ["Connecting", "doubtful"]],
  ["opening", ["Starting a chat", "doubtful"]],
  ["ready", ["Ready", "good"]],
  ["busy", ["Busy", "doubtful"]],
  ["lost", ["Not answering", "bad"]],
  ["unplugged", ["Unplugged", "bad"]],
  // The phases of a busy board's turn
  ["asked", ["Not acknowledged yet", "doubtful"]],
  ["replying", ["Replying", "good"]],
  ["cancelling", ["Cancelled", "doubtful"]],
]);

export class Panel {
  #picture = new Picture((pixel) => this.#send("/page/tap", pixel));
  #send;

  constructor(send) {
    this.#send = send;
  }

  /** `board` is null if none is attached. */
  show(board) {
    const state = (board?.state === "busy" && board.phase) || (board?.state ?? "No board");
    setBadge(byId("state"), ...(STATES.get(state) ?? [state]));
    setText(byId("problem"), board?.problem ?? board?.panel_problem ?? "");
    byId("problem").classList.toggle("doubtful", state === "errand");
    for (const fact of byId("facts").querySelectorAll("dd")) {
      setText(fact, printed(board?.[fact.dataset.fact] ?? "–"));
    }
    this.#picture.show(board?.picture ?? NO_PICTURE, board?.has_touch ?? false);
    this.#showButtons(board?.buttons ?? 0);
  }

  showUnknown() {
    setBadge(byId("state"), "Unknown");
    setText(byId("problem"), "");
    this.#picture.describe("The last that serve showed.", "Out of date");
  }

  #showButtons(count) {
    if (byId("buttons").children.length === count) return;
    const buttons = Array.from({ length: count }, (_, index) => {
      const number = index + 1;
      const button = element("button", "", `Button ${number}`);
      onSingleClick(button, () => this.#send("/page/press", { button: number }));
      return button;
    });
    byId("buttons").replaceChildren(...buttons);
  }
}
