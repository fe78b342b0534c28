import { byId } from "./dom.js";

/** @import { Input, Preview } from "./api.js" */

/** How far the slider reaches past what is known, for a still picture or a video that does not give its length. */
const framesAhead = 250;

/** The frame slider. Playing waits for each frame, so a slow shader plays slowly. */
export class Timeline {
  #slider = byId("frame", HTMLInputElement);
  #isPlaying = false;
  #steppedAt = 0;
  #timer = 0;
  #changed;
  #signOfTime;

  /**
   * @param {() => void} changed
   * @param {boolean} hasFolder so that it may include files of its own
   */
  constructor(changed, hasFolder) {
    // Each host has its own names for the time, and none is reflected.
    this.#signOfTime = hasFolder ? /time|clock|frame|#\s*include/i : /time|clock|frame/i;
    this.#changed = changed;
    this.#slider.oninput = changed;
    byId("play").onclick = () => {
      this.#play(!this.#isPlaying);
      if (this.#isPlaying) this.#step();
    };
  }

  get frame() {
    return this.#slider.valueAsNumber;
  }

  /** @param {Preview} preview */
  show({ scene, facts: { input, shader }, output }) {
    const isStill = input.frames === 1;
    const isTimed = !isStill || this.#signOfTime.test(scene.text.replace(/\/\/.*|\/\*[^]*?\*\//g, ""));
    if (shader) byId("timeline").hidden = !isTimed;
    this.#slider.max = String(isTimed ? this.#lastFrame(input) : 0);
    byId("frame-number").textContent =
      isStill || !input.frames ? `${this.frame}` : `${this.frame} / ${input.frames - 1}`;

    if (!isTimed) this.#play(false);
    clearTimeout(this.#timer);
    if (this.#isPlaying && output)
      this.#timer = setTimeout(() => this.#step(), this.#steppedAt + 1000 / input.rate - performance.now());
  }

  /** @param {Input} input */
  #lastFrame({ frames }) {
    if (frames === null) return framesAhead * Math.floor(this.frame / framesAhead + 1.5);
    return frames === 1 ? framesAhead : frames - 1;
  }

  /** @param {boolean} isPlaying */
  #play(isPlaying) {
    this.#isPlaying = isPlaying;
    clearTimeout(this.#timer);
    byId("play").textContent = isPlaying ? "Pause" : "Play";
  }

  #step() {
    this.#steppedAt = performance.now();
    this.#slider.valueAsNumber = (this.frame + 1) % (Number(this.#slider.max) + 1);
    this.#changed();
  }
}
