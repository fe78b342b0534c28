import { byId, contextOf } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */

/** @param {number} length in CSS pixels */
const snapped = (length) => Math.round(length * devicePixelRatio) / devicePixelRatio;

/** One picture on its canvas. */
export class Layer {
  /** @type {ImageData | undefined} */
  picture;
  /** CSS pixels to one of its rows. */
  scale = 1;

  #aspect = 1;

  /** @param {string} id */
  constructor(id) {
    this.canvas = byId(id, HTMLCanvasElement);
  }

  /** In rows, so that it has the shape that a player would give it. */
  get size() {
    return { x: this.canvas.width * this.#aspect, y: this.canvas.height };
  }

  /**
   * @param {ImageData} picture
   * @param {number} aspect of a pixel
   */
  paint(picture, aspect) {
    this.#aspect = aspect;
    if (picture === this.picture) return;
    this.picture = picture;
    const { width, height } = picture;
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    contextOf(this.canvas).putImageData(picture, 0, 0);
  }

  /**
   * As large as fits in a frame. Its edges lie on the screen's pixels, so that what is read is what is painted.
   * @param {Point} middle in the window
   * @param {Point} frame its size
   */
  place(middle, frame) {
    const { x, y } = this.size;
    this.scale = Math.min(frame.x / x, frame.y / y);
    const [width, height] = [x, y].map((side) => Math.max(snapped(side * this.scale), 1));
    const origin = this.#holder.getBoundingClientRect();
    Object.assign(this.canvas.style, {
      left: `${snapped(middle.x - width / 2) - origin.left}px`,
      top: `${snapped(middle.y - height / 2) - origin.top}px`,
      width: `${width}px`,
      height: `${height}px`,
      imageRendering: this.scale * devicePixelRatio >= 2 ? "pixelated" : "auto",
    });
  }

  /**
   * @param {number} left as a fraction of the view
   * @param {number} right
   */
  clip(left, right) {
    this.#holder.style.clipPath = `inset(0 ${100 * (1 - right)}% 0 ${100 * left}%)`;
  }

  /**
   * @param {Point} point in the window
   * @returns {number[] | undefined}
   */
  pixelAt(point) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const [u, v] = [(point.x - left) / width, (point.y - top) / height];
    if (!(this.picture && u >= 0 && u < 1 && v >= 0 && v < 1)) return undefined;
    return [Math.floor(u * this.canvas.width), Math.floor(v * this.canvas.height)];
  }

  /**
   * Where a pixel's middle is in the window.
   * @param {number[]} pixel
   */
  pointOf([column, row]) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return {
      x: left + ((column + 0.5) * width) / this.canvas.width,
      y: top + ((row + 0.5) * height) / this.canvas.height,
    };
  }

  get #holder() {
    return /** @type {HTMLElement} */ (this.canvas.parentElement);
  }
}
