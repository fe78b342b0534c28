import * as api from "./api.js";
import { byId } from "./dom.js";

/** @import { Previewer } from "./previewer.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * @param {string} id
 * @param {number[]} [pixel]
 * @param {string[]} values
 */
function fillRow(id, pixel, values = []) {
  const row = byId(id);
  row.querySelectorAll("td").forEach((cell, n) => (cell.textContent = values[n] ?? ""));
  /** @type {HTMLElement} */ (row.querySelector(".position")).textContent = pixel?.join(",") ?? "";
  const codes = values.slice(0, 3).map((value) => 255 * Number(value) || 0);
  /** @type {HTMLElement} */ (row.querySelector(".swatch")).style.background = pixel ? `rgb(${codes})` : "";
}

/** The values of the input and of the output where the user points. They come from shdc, and are never clamped. */
export class Readout {
  /** @type {Promise<void> | undefined} */
  #asking;
  /** @type {{preview?: api.Preview, pixels?: string}} */
  #shown = {};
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

  /** Settles when it has caught up. Only one question is under way at a time. */
  update() {
    return (this.#asking ??= this.#catchUp().finally(() => (this.#asking = undefined)));
  }

  async #catchUp() {
    for (;;) {
      const preview = this.#previewer.latest;
      const pointed = this.#viewer.pointedPixels();
      const [input, output] = [pointed.input, preview?.output && pointed.output];
      const pixels = JSON.stringify([input, output]);
      if (!preview || (preview === this.#shown.preview && pixels === this.#shown.pixels)) return;
      this.#shown = { preview, pixels };
      byId("readout").ariaBusy = "true";
      // Whatever goes wrong has been said by the preview, or is put right by the next.
      const values = input || output ? await api.probe(preview.scene, input, output).catch(() => undefined) : {};
      fillRow("input-values", values && input, values?.input);
      fillRow("output-values", values && output, values?.output);
      byId("readout").ariaBusy = "false";
    }
  }
}
