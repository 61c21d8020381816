// The switches that break the network and the panel. They show the server's state, not the clicks.

import { byId, setText } from "./dom.js";
import { blindSpots, isUnseen } from "./proof.js";

const NEEDS_VIRTUAL = "Only a virtual board's panel can be broken from here.";
const NO_SERVER = "Not known until serve is back.";

export class Faults {
  #requestsUnderWay = 0;

  constructor(send) {
    for (const part of ["network", "panel"]) {
      byId(part).addEventListener("change", async ({ target }) => {
        this.#requestsUnderWay += 1;
        await send(`/page/${part}`, { fault: target.value });
        this.#requestsUnderWay -= 1;
      });
    }
    byId("cut").addEventListener("click", () => send("/page/cut"));
    byId("brownout").addEventListener("click", () => send("/page/panel", { fault: "brownout" }));
  }

  /** `state` is null while the server does not answer. */
  show(state) {
    if (state && this.#requestsUnderWay) return; // this update may be older than the click
    const { panel_fault: fault, proof } = state?.board ?? {};
    showSwitch(byId("network"), state?.network_fault, NO_SERVER);
    showSwitch(byId("panel"), fault, state ? NEEDS_VIRTUAL : NO_SERVER);
    setText(byId("blind-spots"), fault ? blindSpots(proof) : "");
    byId("blind-spots").classList.toggle("doubtful", isUnseen({ proof, fault }));
  }
}

function showSwitch(group, fault, whyDisabled) {
  for (const choice of group.querySelectorAll("input")) choice.checked = choice.value === fault;
  group.disabled = !fault;
  const hint = fault ? (group.querySelector(":checked")?.dataset.hint ?? fault) : whyDisabled;
  setText(group.querySelector(".hint"), hint);
}
