import { byId, element } from "./dom.js";
import { fieldsFor, textureField } from "./fields.js";

/** @import { Facts, Parameter } from "./api.js" */

/**
 * @param {string} name
 * @param {HTMLElement[]} fields
 * @param {HTMLElement[]} rest
 */
function row(name, fields, ...rest) {
  const title = element("span", { className: "name", title: name }, name);
  return element("div", { className: "control" }, title, element("div", {}, ...fields), ...rest);
}

/**
 * A value that the user has set lasts while this stays the same, so that a default that is typed takes effect.
 * @param {Parameter} [parameter]
 */
function identityOf(parameter) {
  return JSON.stringify([parameter?.type, parameter?.default, parameter?.choices]);
}

/** A control for each parameter and texture of the shader, and the values that the user has given them. */
export class Controls {
  /** @type {Map<string, Parameter> | undefined} */
  #declared;
  #layout = "";
  #values;
  #changed;
  #choosePicture;

  /**
   * @param {[string, string][]} values
   * @param {() => void} changed
   * @param {(texture: string) => void} choosePicture
   */
  constructor(values, changed, choosePicture) {
    this.#values = new Map(values);
    this.#changed = changed;
    this.#choosePicture = choosePicture;
  }

  get values() {
    return [...this.#values];
  }

  /** @param {Facts} facts */
  show({ shader, textures }) {
    if (!shader) return;
    const [old, declared] = [this.#declared, new Map(shader.parameters.map((each) => [each.name, each]))];
    this.#declared = declared;
    const outdated = [...this.#values.keys()].filter(
      (name) => old?.has(name) && identityOf(old.get(name)) !== identityOf(declared.get(name)),
    );
    for (const name of outdated) this.#values.delete(name);
    if (outdated.length > 0) return this.#changed();

    // Rows are kept while they can be, since one of them may be in the user's hand.
    const layout = JSON.stringify([
      shader.parameters.map((each) => ({ ...each, value: 0 })),
      shader.textures,
      textures,
    ]);
    if (layout === this.#layout) return;
    this.#layout = layout;
    byId("controls").replaceChildren(
      ...shader.parameters.map((parameter) => this.#parameterRow(parameter)),
      ...shader.textures
        .filter(({ role }) => role === "extra")
        .map(({ name }) => row(name, [textureField(name, textures[name], () => this.#choosePicture(name))])),
    );
  }

  /**
   * @param {Parameter} parameter
   * @returns {HTMLElement}
   */
  #parameterRow(parameter) {
    const { name, label } = parameter;
    const reset = element("button", { className: "reset", title: "Back to the default", ariaLabel: `Reset ${name}` });
    reset.append("↺");
    reset.hidden = !this.#values.has(name);
    const fields = fieldsFor(parameter, (text) => {
      this.#values.set(name, text);
      reset.hidden = false;
      this.#changed();
    });
    const made = row(name, fields, reset, element("small", {}, label));
    reset.onclick = () => {
      this.#values.delete(name);
      const fresh = this.#parameterRow({ ...parameter, value: parameter.default });
      made.replaceWith(fresh);
      /** @type {HTMLElement} */ (fresh.querySelector("input, select")).focus();
      this.#changed();
    };
    return made;
  }
}
