// Builds the page's elements. A string always becomes a text node, and never markup.

const NEAR_THE_END_PIXELS = 40;
const TONES = { succeeded: "good", failed: "bad", unknown: "doubtful" };

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export const badge = (text, tone = "") => element("span", `badge ${tone}`, text);

export const statusBadge = (status) => badge(status, TONES[status]);

export function setBadge(target, text, tone) {
  target.className = `badge ${tone}`;
  setText(target, text);
}

/** A screen reader repeats a live region on every write, even of the same words. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Makes a change to a list, and follows its end unless the reader has scrolled away. */
export function followingEnd(list, change) {
  const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_THE_END_PIXELS;
  change();
  if (wasAtEnd) list.scrollTop = list.scrollHeight;
}
