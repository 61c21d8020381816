// The exchange, one line a message, with the board's own events between them.

import { byId, setChildren, setText } from "./dom.js";
import { callBadges } from "./proof.js";
import { Scroller } from "./scroller.js";
import { timelineLine } from "./timeline_line.js";

const GROUP_NAMES = { line: "lines", delta: "text deltas" };
const KEY_STEPS = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity };

export class Timeline {
  #list = byId("timeline");
  #scroller = new Scroller(byId("exchange"));
  #lastTimes = new Map();
  #calls = new Map();

  constructor() {
    byId("exchange").addEventListener("keydown", (event) => this.#moveFocus(event));
    byId("show-deltas").addEventListener("change", () => this.#scroller.toEnd());
  }

  clear() {
    this.#list.replaceChildren();
    this.#lastTimes.clear();
    for (const group of Object.keys(GROUP_NAMES)) setText(byId(`dropped-${group}s`), "");
  }

  /** Takes the new lines, and keeps as many of each group as the server does. */
  show(lines, { kept, dropped }) {
    if (!lines.length) return;
    this.#scroller.follow(() => {
      for (const line of lines) this.#list.append(timelineLine(line, this.#gapBefore(line)));
      for (const [group, name] of Object.entries(GROUP_NAMES)) {
        const listed = [...this.#list.getElementsByClassName(group)];
        for (const old of listed.slice(0, -kept)) old.remove();
        const count = dropped[group];
        setText(byId(`dropped-${group}s`), count ? `Earlier ${name} dropped: ${count}.` : "");
      }
      this.#showProofs();
    });
  }

  /** The protocol carries no proof, so it comes from the endpoint, before or after the lines. */
  showCall(call) {
    this.#calls.set(call.id, call);
    this.#scroller.follow(() => this.#showProofs());
  }

  #showProofs() {
    for (const outcome of this.#list.querySelectorAll(".outcome")) {
      const { call: id, status } = outcome.dataset;
      if (this.#calls.has(id)) setChildren(outcome, callBadges({ ...this.#calls.get(id), status }));
    }
  }

  /** In seconds. A message is timed as it arrives, and may be listed after a later one. */
  #gapBefore({ kind, endpoint, time }) {
    if (kind !== "device" && kind !== "app") return Infinity;
    const gap = time - (this.#lastTimes.get(endpoint) ?? 0);
    this.#lastTimes.set(endpoint, time);
    return Math.max(gap, 0);
  }

  /** The whole list is one tab stop. The first arrow key goes to its latest line. */
  #moveFocus(event) {
    const step = KEY_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const summaries = [...this.#list.querySelectorAll("summary")];
    const lines = summaries.filter((line) => line.checkVisibility());
    const from = lines.includes(event.target) ? lines.indexOf(event.target) : lines.length;
    lines[Math.min(Math.max(from + step, 0), lines.length - 1)]?.focus();
  }
}
