import * as api from "./api.js";
import { byId } from "./dom.js";

/** @import { Previewer } from "./previewer.js" */
/** @import { Point, Viewer } from "./viewer.js" */

const restBeforeProbing = 80;

/**
 * @param {string} id
 * @param {string[]} values
 */
function fillRow(id, values) {
  byId(id)
    .querySelectorAll("td")
    .forEach((cell, n) => (cell.textContent = values[n] ?? ""));
}

/**
 * @param {string} id
 * @param {ImageData} [picture]
 * @param {number[]} [pixel]
 */
function showCodes(id, picture, pixel) {
  const at = picture && pixel && 4 * (pixel[1] * picture.width + pixel[0]);
  const codes = at === undefined ? [] : [...(picture?.data.subarray(at, at + 4) ?? [])];
  fillRow(
    id,
    codes.map((code) => (code / 255).toFixed(3)),
  );
  const swatch = /** @type {HTMLElement} */ (byId(id).querySelector(".swatch"));
  swatch.style.background = codes.length ? `rgb(${codes.slice(0, 3)})` : "";
}

/** The values of one pixel: at once from the 8-bit pictures, and when the pointer rests, from an unclamped render. */
export class Readout {
  /** @type {Point | undefined} */
  #point;
  #timer = 0;
  #viewer;
  #previewer;

  /**
   * @param {Viewer} viewer
   * @param {Previewer} previewer
   */
  constructor(viewer, previewer) {
    this.#viewer = viewer;
    this.#previewer = previewer;
  }

  /** @param {Point} [point] */
  pointAt(point) {
    this.#point = point;
    this.update();
  }

  update() {
    const { before, after } = this.#viewer;
    const [input, output] = [before, after].map((layer) => this.#point && layer.pixelAt(this.#point));
    byId("position").textContent = (output ?? input)?.join(",") ?? "";
    showCodes("input-values", before.picture, input);
    showCodes("output-values", after.picture, output);

    clearTimeout(this.#timer);
    this.#timer = 0;
    const { latest } = this.#previewer;
    if (!latest?.output || !output) return;
    const timer = setTimeout(async () => {
      const exact = await api.probe(latest.scene, input ?? [0, 0], output);
      if (timer !== this.#timer) return;
      if (input) fillRow("input-values", exact.input);
      fillRow("output-values", exact.output);
    }, restBeforeProbing);
    this.#timer = timer;
  }
}
