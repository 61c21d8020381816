// The exchange, one line a message, with the board's own events between them.

import { badge, byId, element, followingEnd, statusBadge } from "./dom.js";

const LINES_KEPT = 600;
const LONGEST_GAP_SECONDS = 1; // after that, the time of day says more
const ARROWS = { up: ["↑", "to the platform"], down: ["↓", "from the platform"] };
const BOARD_MARK = ["•", "on the board"];
const BOARD_EVENTS = ["boot", "problem", "refused", "dropped", "error"];

export class Timeline {
  #list = byId("timeline");
  #lastTimes = new Map();
  #proofs = new Map();
  #boardIsBusy = false;

  clear() {
    this.#list.replaceChildren();
    this.#lastTimes.clear();
  }

  take(items) {
    followingEnd(this.#list, () => {
      for (const item of items) this.#takeOne(item);
      while (this.#list.children.length > LINES_KEPT) this.#list.firstChild.remove();
    });
  }

  /** The protocol carries no proof, so it comes from the endpoint, before or after the submit. */
  showProof(callId, proof) {
    this.#proofs.set(callId, proof);
    for (const label of this.#list.querySelectorAll("[data-call]")) {
      if (label.dataset.call === callId) label.textContent = `proof: ${proof}`;
    }
  }

  #takeOne(item) {
    const { kind, time, event } = item;
    if (kind === "message") {
      this.#addMessage(item);
    } else if (kind === "violation") {
      const labels = [badge("violation", "bad"), detail(item.problem)];
      this.#add({ time, mark: ARROWS.up, source: item.endpoint, labels, content: item });
    } else if (kind === "board" && event.event === "tool") {
      this.showProof(event.id, event.proof);
    } else if (kind === "board" && this.#isNews(event)) {
      const labels = [name(event.event), detail(event.state ?? event.message ?? event.reason)];
      this.#add({ time, mark: BOARD_MARK, source: "board", labels, content: event }, "board");
    }
  }

  /** That a reply begins and ends is plain from its messages. */
  #isNews({ event, state }) {
    if (event !== "state") return BOARD_EVENTS.includes(event);
    const wasBusy = this.#boardIsBusy;
    this.#boardIsBusy = state === "busy";
    return !this.#boardIsBusy && !(wasBusy && state === "ready");
  }

  #addMessage({ time, endpoint, direction, route, json }) {
    const content = parse(json);
    const wrapper = content.params ?? content.data ?? {};
    const isWrapped = route === "app" && typeof wrapper.command === "string";
    const method = isWrapped ? wrapper.command : printed(content.method ?? "(malformed)");
    const body = (isWrapped ? (wrapper.arguments ?? wrapper.result) : wrapper) ?? {};
    const labels = [name(method), ...this.#outcome(method, content.code, body)];
    const gap = time - (this.#lastTimes.get(endpoint) ?? 0);
    this.#lastTimes.set(endpoint, time);
    const source = route === "app" ? "app" : endpoint;
    const line = { time, gap, mark: ARROWS[direction], source, labels, content };
    this.#add(line, method === "respTextDelta" ? "delta" : direction);
  }

  #outcome(method, code, body) {
    if (method === "toolCallSubmit") {
      const proof = badge(`proof: ${this.#proofs.get(body.toolCallId) ?? "not reported"}`);
      proof.dataset.call = printed(body.toolCallId);
      return [statusBadge(printed(body.status)), proof];
    }
    if (method === "toolCallResult") return [statusBadge(body.state), detail(body.result)];
    if ((code ?? 200) !== 200) return [badge(printed(code), "bad"), detail(body.reason)];
    const asked = body.contents?.[0]?.text;
    const answered = body.requestMethod ?? body.operation;
    return [detail(asked ?? answered ?? body.text ?? body.delta ?? body.arguments ?? body.status)];
  }

  #add({ time, gap = Infinity, mark: [sign, meaning], source, labels, content }, className = "") {
    const clock = new Date(time * 1000).toLocaleTimeString("en-GB");
    const timing = gap < LONGEST_GAP_SECONDS ? `+${Math.round(gap * 1000)} ms` : clock;
    const arrow = element("span", "arrow", sign);
    Object.assign(arrow, { role: "img", ariaLabel: meaning });
    const summary = element(
      "summary",
      "",
      Object.assign(element("time", "muted", timing), { title: clock }),
      arrow,
      element("span", "labels", ...labels),
      element("span", "source muted", source),
    );
    const json = element("pre", "", JSON.stringify(content, null, 2));
    this.#list.append(element("li", className, element("details", "", summary, json)));
  }
}

const name = (text) => element("code", "", text);

const detail = (value) => element("span", "detail muted", printed(value));

/** An endpoint under development may put any JSON in any field. */
const printed = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

function parse(json) {
  try {
    return JSON.parse(json);
  } catch {
    return { unreadable: json };
  }
}
