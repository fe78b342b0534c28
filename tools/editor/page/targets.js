import { byId, element } from "./dom.js";

/** @import { Facts } from "./api.js" */

/** Lets any picture on the way to the output stand in for that. */
export class Targets {
  /** Empty for the output. */
  chosen = "";

  #layout = "";
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    byId("shown-target").onclick = () => this.#choose("");
  }

  /** @param {Facts} facts */
  show({ shader }) {
    if (!shader) return;
    const all = shader.links.flatMap((link) =>
      link.targets.map(({ name, key }) => ({ key, name: shader.links.length > 1 ? `${link.title}.${name}` : name })),
    );
    const shown = all.find(({ key }) => key === this.chosen);
    if (this.chosen && !shown) this.#choose("");
    Object.assign(byId("shown-target"), { hidden: !shown, textContent: shown ? `${shown.name} ✕` : "" });

    const choices = all.length > 0 ? [...all, { key: "", name: "output" }] : [];
    if (this.#layout !== (this.#layout = JSON.stringify(choices))) {
      const buttons = choices.map(({ key, name }) =>
        element("button", { value: key, onclick: () => this.#choose(key) }, name),
      );
      byId("targets").replaceChildren(...buttons);
    }
    for (const button of byId("targets").querySelectorAll("button"))
      button.ariaPressed = String(button.value === this.chosen);
  }

  /** @param {string} key */
  #choose(key) {
    this.chosen = key;
    this.#changed();
  }
}
