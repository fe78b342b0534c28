import { byId, makeMovable, onDrag, onKeys } from "./dom.js";
import { Layer } from "./layer.js";

/** @import { Preview } from "./api.js" */
/** @import { Point } from "./layer.js" */

const margin = 12;

/** @type {(number: number, low: number, high: number) => number} */
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

/** The input and the output, one over the other, and the place on them that the user points at. */
export class Viewer {
  #before = new Layer("before");
  #after = new Layer("after");
  #view = byId("view");
  /** @type {Point | undefined} The size that each picture fills as far as it can; none while that is the view's. */
  #frame;
  /** From the middle of the view to that of the pictures. */
  #pan = { x: 0, y: 0 };
  #mode = "split";
  #split = 0.5;
  /** @type {Point | undefined} in the window */
  #pointer;
  /** @type {number[] | undefined} The pixel of the leading layer that the keys have picked. It wins over the pointer. */
  #picked;
  #pointed;

  /** @param {() => void} pointed is called when `pointedPixels` may have changed */
  constructor(pointed) {
    this.#pointed = pointed;
    new ResizeObserver(() => this.#place()).observe(this.#view);
    makeMovable(byId("split"), { start: this.#split, margin: 0.01 }, (fraction) => {
      this.#split = fraction;
      this.#clip();
    });
    this.#addButtons();
    this.#addPointer();
    this.#addKeys();
  }

  /** @param {Preview} preview */
  show({ facts, input, output }) {
    const old = this.#leading.size;
    this.#before.paint(input, facts.input.aspect);
    if (output) this.#after.paint(output, facts.output?.aspect ?? 1);
    const { x, y } = this.#leading.size;
    if (x === old.x && y === old.y) return this.#place();
    this.#picked = undefined;
    this.#fit();
  }

  pointedPixels() {
    const point = this.#picked ? this.#leading.pointOf(this.#picked) : this.#pointer;
    return { input: point && this.#before.pixelAt(point), output: point && this.#after.pixelAt(point) };
  }

  get #shownMode() {
    return this.#after.picture ? this.#mode : "before";
  }

  /** The one whose pixels the zoom and the keys count. */
  get #leading() {
    return this.#shownMode === "before" ? this.#before : this.#after;
  }

  get #middle() {
    const { left, top, width, height } = this.#view.getBoundingClientRect();
    return { x: left + width / 2, y: top + height / 2 };
  }

  get #currentFrame() {
    const { width, height } = this.#view.getBoundingClientRect();
    return this.#frame ?? { x: Math.max(width - 2 * margin, 1), y: Math.max(height - 2 * margin, 1) };
  }

  #addButtons() {
    for (const button of byId("modes").querySelectorAll("button"))
      button.onclick = () => {
        this.#mode = button.dataset.mode ?? "";
        this.#picked = undefined;
        this.#panBy(0, 0);
      };
    byId("zoom-in").onclick = () => this.#zoomBy(Math.SQRT2);
    byId("zoom-out").onclick = () => this.#zoomBy(Math.SQRT1_2);
    byId("zoom-level").onclick = () => this.#zoomBy(1 / devicePixelRatio / this.#leading.scale);
    byId("zoom-fit").onclick = () => this.#fit();
  }

  #addPointer() {
    /** A pointer is at a corner of one of the screen's pixels, and means its middle. @param {number} at */
    const centred = (at) => (Math.floor(at * devicePixelRatio + 0.01) + 0.5) / devicePixelRatio;
    this.#view.addEventListener("pointermove", ({ x, y }) => this.#pointAt({ x: centred(x), y: centred(y) }));
    this.#view.addEventListener("pointerleave", () => this.#pointAt());
    onDrag(this.#view, (now, before) => this.#panBy(now.x - before.x, now.y - before.y));
    this.#view.addEventListener("dblclick", () => this.#fit());
    this.#view.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoomBy(2 ** (-event.deltaY / 300), event);
    });
  }

  /** @param {Point} [pointer] */
  #pointAt(pointer) {
    this.#pointer = pointer;
    if (pointer) this.#picked = undefined;
    this.#mark();
  }

  #addKeys() {
    /** @type {(right: number, down: number) => (event: KeyboardEvent) => void} */
    const step = (right, down) => (event) => {
      const pixels = event.shiftKey ? Math.ceil(40 / this.#leading.scale) : 1;
      this.#pick(right * pixels, down * pixels);
    };
    const click = (/** @type {string} */ id) => () => byId(id).click();
    onKeys(this.#view, {
      ArrowLeft: step(-1, 0),
      ArrowRight: step(1, 0),
      ArrowUp: step(0, -1),
      ArrowDown: step(0, 1),
      "+": click("zoom-in"),
      "=": click("zoom-in"),
      "-": click("zoom-out"),
      1: click("zoom-level"),
      0: click("zoom-fit"),
    });
    this.#view.onfocus = () => !this.#pointer && this.#pick(0, 0);
    this.#view.onblur = () => {
      this.#picked = undefined;
      this.#mark();
    };
  }

  /**
   * Moves the mark by so many pixels, and pans to keep it in view.
   * @param {number} right
   * @param {number} down
   */
  #pick(right, down) {
    const layer = this.#leading;
    const { width, height } = layer.canvas;
    const start = this.#picked ?? (this.#pointer && layer.pixelAt(this.#pointer)) ?? layer.pixelAt(this.#middle);
    const [column, row] = start ?? [width >> 1, height >> 1];
    this.#picked = [clamp(column + right, 0, width - 1), clamp(row + down, 0, height - 1)];
    const { x, y } = layer.pointOf(this.#picked);
    const view = this.#view.getBoundingClientRect();
    this.#panBy(
      clamp(x, view.left + margin, view.right - margin) - x,
      clamp(y, view.top + margin, view.bottom - margin) - y,
    );
  }

  #fit() {
    this.#frame = undefined;
    this.#pan = { x: 0, y: 0 };
    this.#place();
  }

  /**
   * @param {number} wish
   * @param {Point} still the point in the window that stays
   */
  #zoomBy(wish, still = this.#picked ? this.#leading.pointOf(this.#picked) : this.#middle) {
    const [{ scale }, frame, middle] = [this.#leading, this.#currentFrame, this.#middle];
    const factor = clamp(scale * wish, Math.min(scale, 1 / 32), Math.max(scale, 64)) / scale;
    this.#frame = { x: frame.x * factor, y: frame.y * factor };
    const growth = factor - 1;
    this.#panBy((this.#pan.x + middle.x - still.x) * growth, (this.#pan.y + middle.y - still.y) * growth);
  }

  /**
   * The picture always reaches the middle of the view, so that it cannot be lost.
   * @param {number} right
   * @param {number} down
   */
  #panBy(right, down) {
    const [size, frame] = [this.#leading.size, this.#currentFrame];
    const half = Math.min(frame.x / size.x, frame.y / size.y) / 2;
    this.#pan = {
      x: clamp(this.#pan.x + right, -size.x * half, size.x * half),
      y: clamp(this.#pan.y + down, -size.y * half, size.y * half),
    };
    this.#place();
  }

  #place() {
    if (!this.#before.picture) return;
    const { x, y } = this.#middle;
    const layers = [this.#before, this.#after].filter(({ picture }) => picture);
    for (const layer of layers) layer.place({ x: x + this.#pan.x, y: y + this.#pan.y }, this.#currentFrame);
    const shown = this.#shownMode === "split" ? layers : [this.#leading];
    const levels = new Set(shown.map(({ scale }) => `${Math.round(100 * scale * devicePixelRatio)}%`));
    byId("zoom-level").textContent = [...levels].join(" | ");
    this.#clip();
    this.#mark();
  }

  #mark() {
    const marker = byId("marker");
    marker.hidden = !this.#picked;
    if (this.#picked) {
      const [{ x, y }, { left, top }] = [this.#leading.pointOf(this.#picked), this.#view.getBoundingClientRect()];
      Object.assign(marker.style, {
        left: `${x - left}px`,
        top: `${y - top}px`,
        width: `${Math.max(this.#leading.scale, 7)}px`,
      });
    }
    this.#pointed();
  }

  #clip() {
    const mode = this.#shownMode;
    const split = mode === "split" ? this.#split : mode === "before" ? 1 : 0;
    this.#before.clip(0, split);
    this.#after.clip(split, 1);
    byId("split").hidden = mode !== "split";
    byId("split").style.left = `${100 * split}%`;
    for (const button of byId("modes").querySelectorAll("button"))
      button.ariaPressed = String(button.dataset.mode === mode);
  }
}
