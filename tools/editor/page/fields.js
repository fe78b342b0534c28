// The widgets that edit a parameter's value.

import { element } from "./dom.js";

/** @import { Parameter } from "./api.js" */
/** @typedef {(text: string) => void} Setter takes a value as `-p` does */

/** @param {(Node | string)[]} parts */
const field = (...parts) => element("div", { className: "field" }, ...parts);

/** @param {number} number */
const powerOfTenWithin = (number) => Number(`1e${Math.floor(Math.log10(number))}`);

/**
 * Where the shader names no range, the slider has the default in its middle, or runs from 0 to 1. It always reaches
 * the present value, and its steps are no larger than the default.
 * @param {Parameter} parameter
 */
function rangeOf({ type, min, max, step, value, default: defaults }) {
  const isWhole = /^u?int/.test(type);
  const sizes = defaults.map(Math.abs).filter(Boolean);
  const largest = Math.max(0, ...sizes);
  const reach = isWhole
    ? Math.max(2 * largest, 10)
    : largest === 0 || (largest >= 0.05 && largest < 1)
      ? 1
      : 2 * largest;
  const start = min ?? Math.min(defaults.some((number) => number < 0) ? -reach : 0, (max ?? Infinity) - reach);
  const [low, high] = [Math.min(start, ...value), Math.max(max ?? Math.max(start, 0) + reach, ...value)];
  const fine = isWhole ? 1 : powerOfTenWithin(Math.min((high - low) / 200, ...sizes));
  return { min: String(low), max: String(high), step: String(step ?? fine) };
}

/**
 * @param {Parameter} parameter
 * @param {number} component
 * @param {string} ariaLabel
 * @param {(value: number) => void} set
 */
function slider(parameter, component, ariaLabel, set) {
  const value = String(parameter.value[component]);
  const range = element("input", { type: "range", ariaLabel, ...rangeOf(parameter), value });
  const number = element("input", {
    type: "number",
    ariaLabel,
    step: /^u?int/.test(parameter.type) ? "1" : "any",
    required: true,
    value,
  });
  range.oninput = () => set(Number((number.value = range.value)));
  number.oninput = () => number.value !== "" && set(Number((range.value = number.value)));
  return field(range, number);
}

/**
 * @param {Parameter} parameter
 * @param {number} component
 * @param {string} ariaLabel
 * @param {(value: number) => void} set
 */
function toggle(parameter, component, ariaLabel, set) {
  const checked = parameter.value[component] !== 0;
  const input = element("input", { type: "checkbox", role: "switch", ariaLabel, checked });
  input.oninput = () => set(Number(input.checked));
  return field(input);
}

/**
 * @param {Parameter} parameter
 * @param {Setter} set
 */
function menu({ name, value, choices = [] }, set) {
  const options = choices.map((choice) => new Option(choice.name, choice.name));
  const select = element("select", { ariaLabel: name }, ...options);
  select.selectedIndex = choices.findIndex((choice) => choice.value === value[0]);
  select.onchange = () => set(select.value);
  return field(select);
}

/**
 * @param {Parameter} parameter
 * @param {Setter} set
 */
function colourPicker({ name, value }, set) {
  const hex = (/** @type {number} */ number) =>
    Math.round(255 * Math.min(Math.max(number, 0), 1))
      .toString(16)
      .padStart(2, "0");
  const picker = element("input", { type: "color", ariaLabel: name, value: `#${value.slice(0, 3).map(hex).join("")}` });
  const alpha = element("input", { type: "range", ariaLabel: `${name}.a`, title: "Alpha", max: "1", step: "any" });
  alpha.value = String(value[3]);
  const spelt = () => picker.value + (value.length === 4 ? hex(alpha.valueAsNumber) : "");
  const text = element("code", {}, spelt());
  picker.oninput = alpha.oninput = () => set((text.textContent = spelt()));
  return value.length === 4 ? field(picker, text, alpha) : field(picker, text);
}

/**
 * @param {Parameter} parameter
 * @param {Setter} set
 */
function numberList({ name, value }, set) {
  const number = String.raw`\s*[\-+]?(\d+\.?\d*|\.\d+)([eE][\-+]?\d+)?\s*`;
  const pattern = `${number}(,${number}){${value.length - 1}}`;
  const input = element("input", { type: "text", ariaLabel: name, pattern, required: true, value: value.join(", ") });
  input.title = `${value.length} numbers, with commas between them`;
  input.oninput = () => input.validity.valid && set(input.value.replace(/\s/g, ""));
  return field(input);
}

/**
 * @param {Parameter} parameter
 * @param {Setter} set
 * @returns {HTMLElement[]}
 */
export function fieldsFor(parameter, set) {
  const values = [...parameter.value];
  if (parameter.choices) return [menu(parameter, set)];
  if (values.length > 4) return [numberList(parameter, set)];
  if (parameter.widget === "color" && values.length >= 3) return [colourPicker(parameter, set)];
  const make = parameter.type.startsWith("bool") ? toggle : slider;
  return values.map((_, n) => {
    const part = values.length === 1 ? "" : /^[a-z]+[234]$/.test(parameter.type) ? "xyzw"[n] : String(n);
    const made = make(parameter, n, part ? `${parameter.name}.${part}` : parameter.name, (value) => {
      values[n] = value;
      set(values.join(","));
    });
    if (part) made.prepend(element("span", { className: "part" }, part));
    return made;
  });
}

/**
 * @param {string} name
 * @param {string | undefined} file
 * @param {() => void} choose
 */
export function textureField(name, file, choose) {
  const button = element("button", { onclick: choose, ariaLabel: `Choose a picture for ${name}` }, "Choose…");
  return field(button, element("span", { className: "quiet" }, file ?? ""));
}

/** @param {string} value as `-p` takes it */
export const followsTime = (value) => /\bshd_(time|frame|duration)\b/.test(value);

/**
 * @param {string} name
 * @param {string} value
 * @param {Setter} set
 */
export function expressionField(name, value, set) {
  const input = element("input", { type: "text", ariaLabel: name, value });
  input.oninput = () => set(input.value);
  return field(input);
}
