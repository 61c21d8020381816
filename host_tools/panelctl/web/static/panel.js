// The board's card: its picture, buttons and state.

import { byId, element, setBadge, setText } from "./dom.js";
import { post } from "./server.js";

const NO_BOARD = "No board is attached. Start serve with --virtual cyd, or with --port PORT.";
const STATES = {
  joining: ["Joining Wi-Fi", "doubtful"],
  connecting: ["Connecting", "doubtful"],
  opening: ["Starting a chat", "doubtful"],
  ready: ["Ready", "good"],
  busy: ["Replying", "good"],
  lost: ["Not answering", "bad"],
};

export class Panel {
  #report;

  constructor(report) {
    this.#report = report;
  }

  show(board) {
    setBadge(byId("state"), ...(STATES[board?.state] ?? ["No board", ""]));
    setText(byId("problem"), board?.problem ?? board?.panel_problem ?? "");
    for (const fact of byId("facts").querySelectorAll("dd")) {
      setText(fact, String(board?.[fact.dataset.fact] ?? "–"));
    }
    this.#showPicture(board?.picture ?? { version: null, note: NO_BOARD });
    this.#showButtons(board?.buttons ?? 0);
  }

  #showPicture({ version, note }) {
    const picture = byId("picture");
    const address = `/page/picture.png?version=${version}`;
    picture.hidden = version === null;
    if (!picture.hidden && picture.getAttribute("src") !== address) picture.src = address;
    setText(byId("picture-note"), note);
  }

  #showButtons(count) {
    if (byId("buttons").children.length === count) return;
    const buttons = Array.from({ length: count }, (_, index) => {
      const number = index + 1;
      const button = element("button", "", `Button ${number}`);
      button.addEventListener("click", () => this.#report(post("/page/press", { button: number })));
      return button;
    });
    byId("buttons").replaceChildren(...buttons);
  }
}
