// Builds the page's elements. A string always becomes a text node, and never markup.

const STATUS_TONES = new Map([
  ["succeeded", "good"],
  ["failed", "bad"],
  ["unknown", "doubtful"],
]);

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export const badge = (text, tone = "") => element("span", `badge ${tone}`, text);

export const statusBadge = (status) => badge(status, STATUS_TONES.get(status));

export function setBadge(target, text, tone = "") {
  target.className = `badge ${tone}`;
  setText(target, text);
}

/** A screen reader repeats a live region on every write, even of the same words. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Leaves an unchanged child in place, with any text that is selected in it. */
export function setChildren(target, children) {
  for (const extra of [...target.children].slice(children.length)) extra.remove();
  children.forEach((child, index) => {
    const old = target.children[index];
    if (!old) target.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
}

/** A double click acts once. A click made with the keyboard has a `detail` of 0. */
export function onSingleClick(target, act) {
  target.addEventListener("click", (event) => event.detail > 1 || act(event));
}

/** A peer under development may put any JSON in any field. */
export function printed(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
