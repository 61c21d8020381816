// Keeps a list at its end as it grows or is resized, unless the reader has scrolled away.

const NEAR_THE_END_PIXELS = 40;

export class Scroller {
  #list;
  #end = 0; // where the end was when last seen: a banner or a narrower window moves it

  constructor(list) {
    this.#list = list;
    new ResizeObserver(() => this.follow(() => {})).observe(list);
    list.addEventListener("toggle", () => (this.#end = this.#presentEnd()), { capture: true });
  }

  /** Makes a change to the list. */
  follow(change) {
    const distance = Math.min(this.#end, this.#presentEnd()) - this.#list.scrollTop;
    change();
    this.#end = this.#presentEnd();
    if (distance < NEAR_THE_END_PIXELS) this.toEnd();
  }

  toEnd() {
    this.#list.scrollTop = this.#end = this.#presentEnd();
  }

  #presentEnd() {
    return this.#list.scrollHeight - this.#list.clientHeight;
  }
}
