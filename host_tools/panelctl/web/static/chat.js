// The view of one conversation. The board has one, and the page as an app has another.

import { badge, byId, element, followingEnd, statusBadge } from "./dom.js";

export class Chat {
  #root;
  #log;
  #form;
  #segments = new Map();
  #busy = false;

  /** `endpoint` has `ask(text)` and `cancel()`. */
  constructor(root, endpoint) {
    root.append(byId("chat").content.cloneNode(true));
    this.#root = root;
    this.#log = root.querySelector(".log");
    this.#form = root.querySelector("form");
    const { question, cancel } = this.#form.elements;
    const ask = (text) => this.#busy || endpoint.ask(text);

    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#busy || !question.value.trim()) return;
      ask(question.value);
      question.value = "";
    });
    for (const suggestion of root.querySelectorAll(".suggestions button")) {
      suggestion.addEventListener("click", () => ask(suggestion.value));
    }
    cancel.addEventListener("click", () => endpoint.cancel());
    this.#form.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Escape" && !isComposing) endpoint.cancel();
    });
    this.clear();
  }

  get busy() {
    return this.#busy;
  }

  set enabled(enabled) {
    this.#form.querySelector("fieldset").disabled = !enabled;
  }

  clear() {
    this.#log.replaceChildren(element("p", "intro muted", this.#root.dataset.intro));
    this.#setBusy(false);
  }

  question(text) {
    this.#segments.clear();
    this.#setBusy(true);
    this.#add(element("p", "bubble question", text));
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  delta(index, text) {
    followingEnd(this.#log, () => this.#segment(index).append(text));
  }

  text(index, text) {
    followingEnd(this.#log, () => this.#segment(index).replaceChildren(text));
  }

  tool({ name, status, proof }) {
    const badges = [statusBadge(status), ...(proof ? [badge(`proof: ${proof}`)] : [])];
    this.#add(element("p", "tool", element("code", "", name), ...badges));
  }

  note(text) {
    this.#add(element("p", "note muted", text));
  }

  finish(status, reason) {
    if (status === "cancelled") this.note("Cancelled.");
    else if (status !== "completed") this.#add(element("p", "problem", `No reply: ${reason}`));
    this.#setBusy(false);
  }

  #segment(index) {
    if (!this.#segments.has(index)) {
      this.#segments.set(index, this.#log.appendChild(element("p", "bubble reply")));
    }
    return this.#segments.get(index);
  }

  #add(line) {
    followingEnd(this.#log, () => this.#log.append(line));
  }

  // A button that is really disabled would drop the keyboard's focus.
  #setBusy(busy) {
    this.#busy = busy;
    for (const button of this.#form.querySelectorAll("button")) {
      button.ariaDisabled = String(button.name === "cancel" ? !busy : busy);
    }
  }
}
