import { byId, element } from "./dom.js";

let toastTimer = 0;

/**
 * Says something for as long as it takes to read.
 * @param {string} text
 */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 2500 + 50 * text.length);
}

/** A message that stays until its cause is gone. */
export class Alert {
  #bar = element("div", { className: "alert" });

  /**
   * @param {string} text
   * @param {Record<string, () => unknown>} actions by label
   */
  show(text, actions = {}) {
    if (this.isShown && this.#bar.firstChild?.textContent === text) return;
    const buttons = Object.entries(actions).map(([label, act]) => element("button", { onclick: act }, label));
    this.#bar.replaceChildren(element("span", {}, text), ...buttons);
    byId("alerts").append(this.#bar);
  }

  get isShown() {
    return this.#bar.isConnected;
  }

  hide() {
    this.#bar.remove();
  }
}

/** @param {unknown} failure */
export function messageOf(failure) {
  return failure instanceof Error ? failure.message : String(failure);
}
