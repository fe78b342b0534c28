import { byId, element } from "./dom.js";
import { expressionField, fieldsFor, followsTime, textureField } from "./fields.js";
import { remembered } from "./memory.js";

/** @import { Link, Parameter, Preview, Start } from "./api.js" */
/** @import { Pictures } from "./pictures.js" */

/**
 * @param {string} name
 * @param {HTMLElement[]} fields
 * @param {HTMLElement[]} rest
 */
function row(name, fields, ...rest) {
  const title = element("span", { className: "name", title: name }, name);
  return element("div", { className: "control" }, title, element("div", { className: "fields" }, ...fields), ...rest);
}

/**
 * A value that the user has set lasts while this stays the same, so that a default that is typed takes effect.
 * @param {Parameter} parameter
 */
function identityOf(parameter) {
  return JSON.stringify([parameter.type, parameter.default, parameter.choices]);
}

/** A control for each parameter and texture of each link, and the values that the user has given them. */
export class Controls {
  /** @type {Map<string, string>} of each name that the text has had, since it may come back */
  #identities = new Map();
  /** @type {Map<string, {node: HTMLElement, value: string}>} with the value that each was made for */
  #rows = new Map();
  #layout = "";
  /** @type {Map<string, string>} */
  #values;
  #addedLut;
  #pictures;
  #changed;

  /**
   * @param {Start} start
   * @param {Pictures} pictures
   * @param {() => void} changed
   */
  constructor(start, pictures, changed) {
    this.#values = new Map(remembered("values", () => this.values) ?? start.values);
    this.#addedLut = start.added_lut;
    this.#pictures = pictures;
    this.#changed = changed;
  }

  /** @returns {[string, string][]} */
  get values() {
    return [...this.#values];
  }

  /** @param {Preview} preview */
  show({ scene, facts: { shader } }) {
    if (!shader) return;
    const parameters = shader.links.flatMap((link) => link.parameters);
    const outdated = parameters.filter(
      (each) => (this.#identities.get(each.key) ?? identityOf(each)) !== identityOf(each) && this.#values.has(each.key),
    );
    for (const each of parameters) this.#identities.set(each.key, identityOf(each));
    for (const { key } of outdated) this.#values.delete(key);
    if (outdated.length > 0) return this.#changed();

    // Rows are kept while they can be, since one of them may be in the user's hand.
    const layout = JSON.stringify(shader.links, (key, value) =>
      ["value", "refusal"].includes(key) ? undefined : value,
    );
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.#rows.clear();
      byId("controls").replaceChildren(...shader.links.flatMap((link) => this.#group(link, shader.links.length > 1)));
    }
    const given = new Map(scene.values);
    for (const each of parameters) this.#refresh(each, given.has(each.key) || this.#values.has(each.key));
  }

  /**
   * @param {Parameter} parameter
   * @param {boolean} isGiven otherwise it may follow the frame, as a transition's progress does
   */
  #refresh(parameter, isGiven) {
    const { node, value } = /** @type {{node: HTMLElement, value: string}} */ (this.#rows.get(parameter.key));
    const refusal = /** @type {HTMLElement} */ (node.querySelector(".refusal"));
    refusal.textContent = parameter.refusal ? `Not used: ${parameter.refusal}` : "";
    if (!isGiven && value !== String(parameter.value)) node.replaceWith(this.#parameterRow(parameter));
  }

  /**
   * @param {Link} link
   * @param {boolean} isInChain
   */
  #group({ title, parameters, textures }, isInChain) {
    const rows = [
      ...parameters.map((parameter) => this.#parameterRow(parameter)),
      ...textures.map(({ name, key, file }) =>
        row(name, [textureField(name, file?.name, () => this.#pictures.choose(key))]),
      ),
    ];
    if (!isInChain) return rows;
    const legend = element("legend", {}, title);
    if (textures.some(({ key }) => key === this.#addedLut))
      legend.append(element("button", { onclick: () => this.#pictures.remove(this.#addedLut) }, "Remove"));
    return [element("fieldset", {}, legend, ...rows)];
  }

  /**
   * @param {Parameter} parameter
   * @returns {HTMLElement}
   */
  #parameterRow(parameter) {
    const { name, key, label } = parameter;
    const reset = element("button", { className: "reset", title: "Back to the default", ariaLabel: `Reset ${name}` });
    reset.append("↺");
    reset.hidden = !this.#values.has(key);
    const set = (/** @type {string} */ text) => {
      this.#values.set(key, text);
      reset.hidden = false;
      this.#changed();
    };
    const given = this.#values.get(key) ?? "";
    const fields = followsTime(given) ? [expressionField(name, given, set)] : fieldsFor(parameter, set);
    const node = row(
      name,
      fields,
      reset,
      element("small", { className: "refusal", role: "status" }),
      element("small", {}, label),
    );
    reset.onclick = () => {
      this.#values.delete(key);
      const fresh = this.#parameterRow({ ...parameter, value: parameter.default });
      node.replaceWith(fresh);
      /** @type {HTMLElement} */ (fresh.querySelector("input, select")).focus();
      this.#changed();
    };
    this.#rows.set(key, { node, value: String(parameter.value) });
    return node;
  }
}
