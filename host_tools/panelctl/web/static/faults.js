// The switches that break the network and the panel.

import { byId, setText } from "./dom.js";
import { post } from "./server.js";

const NEEDS_VIRTUAL = "Only a virtual board's panel can be broken from here.";

export class Faults {
  #shown = new Map();

  constructor(report) {
    for (const part of ["network", "panel"]) {
      byId(part).addEventListener("change", ({ target }) => {
        report(post(`/page/${part}`, { fault: target.value }));
      });
    }
    byId("cut").addEventListener("click", () => report(post("/page/cut")));
    byId("brownout").addEventListener("click", () => {
      report(post("/page/panel", { fault: "brownout" }));
    });
  }

  show(state) {
    this.#showSwitch("network", state.network_fault);
    this.#showSwitch("panel", state.board?.panel_fault ?? null);
  }

  #showSwitch(part, fault) {
    if (this.#shown.get(part) === fault) return; // or an update could undo a click under way
    this.#shown.set(part, fault);
    const group = byId(part);
    let hint = fault ?? NEEDS_VIRTUAL;
    for (const choice of group.querySelectorAll("input")) {
      choice.checked = choice.value === fault;
      if (choice.checked) hint = choice.dataset.hint;
    }
    group.disabled = fault === null;
    setText(group.querySelector(".hint"), hint);
  }
}
