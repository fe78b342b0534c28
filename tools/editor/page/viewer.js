import { byId, contextOf, makeMovable, onDrag, onKeys } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */

/** One picture on its canvas. */
class Layer {
  /** @type {ImageData | undefined} */
  picture;

  /** @param {string} id */
  constructor(id) {
    this.canvas = byId(id, HTMLCanvasElement);
  }

  /** @param {ImageData} picture */
  paint(picture) {
    if (picture === this.picture) return;
    this.picture = picture;
    const { width, height } = picture;
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    contextOf(this.canvas).putImageData(picture, 0, 0);
  }

  /**
   * As large as fits in a frame, at its middle.
   * @param {Point} middle
   * @param {Point} frame its size
   */
  place(middle, frame) {
    const scale = Math.min(frame.x / this.canvas.width, frame.y / this.canvas.height);
    const [width, height] = [this.canvas.width * scale, this.canvas.height * scale];
    Object.assign(this.canvas.style, {
      left: `${middle.x - width / 2}px`,
      top: `${middle.y - height / 2}px`,
      width: `${width}px`,
      height: `${height}px`,
      imageRendering: scale * devicePixelRatio >= 2 ? "pixelated" : "auto",
    });
  }

  /**
   * @param {number} left as a fraction of the view
   * @param {number} right
   */
  clip(left, right) {
    const { style } = /** @type {HTMLElement} */ (this.canvas.parentElement);
    style.clipPath = `inset(0 ${100 * (1 - right)}% 0 ${100 * left}%)`;
  }

  /**
   * @param {Point} point in the window
   * @returns {number[] | undefined}
   */
  pixelAt(point) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const [u, v] = [(point.x - left) / width, (point.y - top) / height];
    if (!(u >= 0 && u < 1 && v >= 0 && v < 1)) return undefined;
    return [Math.floor(u * this.canvas.width), Math.floor(v * this.canvas.height)];
  }
}

/** The input and the output, one over the other. */
export class Viewer {
  before = new Layer("before");
  after = new Layer("after");

  #view = byId("view");
  #size = { x: 0, y: 0 };
  /** @type {number | undefined} CSS pixels to one of the output; none while the picture fits the view */
  #zoom;
  /** From the middle of the view to that of the picture. */
  #pan = { x: 0, y: 0 };
  #mode = "split";
  #split = 0.5;
  #pointed;

  /** @param {(point?: Point) => void} pointed gets the place in the window that the user points at */
  constructor(pointed) {
    this.#pointed = pointed;
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = { x: contentRect.width, y: contentRect.height };
      this.#place();
    }).observe(this.#view);
    makeMovable(byId("split"), { start: this.#split, margin: 0.01 }, (fraction) => {
      this.#split = fraction;
      this.#clip();
    });
    this.#addButtons();
    this.#addPointer();
    this.#addKeys();
  }

  /**
   * @param {ImageData} input
   * @param {ImageData} [output]
   */
  show(input, output) {
    const { width, height } = this.#measure;
    this.before.paint(input);
    if (output) this.after.paint(output);
    if (width !== this.#measure.width || height !== this.#measure.height) this.#fit();
    else this.#place();
  }

  /** The canvas whose pixels the zoom counts. */
  get #measure() {
    return (this.after.picture ? this.after : this.before).canvas;
  }

  get #scale() {
    const { width, height } = this.#measure;
    return this.#zoom ?? Math.max(Math.min((this.#size.x - 24) / width, (this.#size.y - 24) / height), 0.001);
  }

  #addButtons() {
    for (const button of byId("modes").querySelectorAll("button"))
      button.onclick = () => {
        this.#mode = button.dataset.mode ?? "";
        this.#clip();
      };
    byId("zoom-in").onclick = () => this.#zoomBy(Math.SQRT2);
    byId("zoom-out").onclick = () => this.#zoomBy(Math.SQRT1_2);
    byId("zoom-level").onclick = () => this.#zoomBy(1 / devicePixelRatio / this.#scale);
    byId("zoom-fit").onclick = () => this.#fit();
  }

  #addPointer() {
    onDrag(this.#view, (now, before) => this.#panBy(now.x - before.x, now.y - before.y));
    this.#view.addEventListener("pointermove", ({ x, y }) => this.#pointed({ x, y }));
    this.#view.addEventListener("pointerleave", () => this.#pointed());
    this.#view.addEventListener("dblclick", () => this.#fit());
    this.#view.addEventListener("wheel", (event) => {
      event.preventDefault();
      const middle = this.#middleInWindow();
      this.#zoomBy(2 ** (-event.deltaY / 300), { x: event.x - middle.x, y: event.y - middle.y });
    });
  }

  /** With no pointer, the readout is of the middle of the view. */
  #addKeys() {
    const step = () => (this.#scale >= 8 ? this.#scale : 40);
    const click = (/** @type {string} */ id) => () => byId(id).click();
    onKeys(this.#view, {
      ArrowLeft: () => this.#panBy(step(), 0),
      ArrowRight: () => this.#panBy(-step(), 0),
      ArrowUp: () => this.#panBy(0, step()),
      ArrowDown: () => this.#panBy(0, -step()),
      "+": click("zoom-in"),
      "=": click("zoom-in"),
      "-": click("zoom-out"),
      1: click("zoom-level"),
      0: click("zoom-fit"),
    });
    this.#view.addEventListener("keyup", () => this.#pointed(this.#middleInWindow()));
  }

  #middleInWindow() {
    const { left, top } = this.#view.getBoundingClientRect();
    return { x: left + this.#size.x / 2, y: top + this.#size.y / 2 };
  }

  #fit() {
    this.#zoom = undefined;
    this.#pan = { x: 0, y: 0 };
    this.#place();
  }

  /**
   * @param {number} factor
   * @param {Point} still the point that stays, from the middle of the view
   */
  #zoomBy(factor, still = { x: 0, y: 0 }) {
    const old = this.#scale;
    this.#zoom = Math.min(Math.max(old * factor, Math.min(old, 1 / 32)), Math.max(old, 64));
    const growth = this.#zoom / old - 1;
    this.#panBy((this.#pan.x - still.x) * growth, (this.#pan.y - still.y) * growth);
  }

  /**
   * The picture always reaches the middle of the view, so that it cannot be lost.
   * @param {number} right
   * @param {number} down
   */
  #panBy(right, down) {
    /** @type {(pan: number, pixels: number) => number} */
    const bounded = (pan, pixels) => Math.sign(pan) * Math.min(Math.abs(pan), (pixels * this.#scale) / 2);
    const { width, height } = this.#measure;
    this.#pan = { x: bounded(this.#pan.x + right, width), y: bounded(this.#pan.y + down, height) };
    this.#place();
  }

  #place() {
    if (!this.before.picture) return;
    const middle = { x: this.#size.x / 2 + this.#pan.x, y: this.#size.y / 2 + this.#pan.y };
    const frame = { x: this.#measure.width * this.#scale, y: this.#measure.height * this.#scale };
    for (const layer of [this.before, this.after]) layer.place(middle, frame);
    byId("zoom-level").textContent = `${Math.round(100 * this.#scale * devicePixelRatio)}%`;
    this.#clip();
  }

  #clip() {
    const mode = this.after.picture ? this.#mode : "before";
    const split = mode === "split" ? this.#split : mode === "before" ? 1 : 0;
    this.before.clip(0, split);
    this.after.clip(split, 1);
    byId("split").hidden = mode !== "split";
    byId("split").style.left = `${100 * split}%`;
    for (const button of byId("modes").querySelectorAll("button"))
      button.ariaPressed = String(button.dataset.mode === mode);
  }
}
