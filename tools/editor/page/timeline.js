import { byId } from "./dom.js";
import { followsTime } from "./fields.js";
import { remembered } from "./memory.js";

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

  /** @param {() => void} changed */
  constructor(changed) {
    this.#slider.value = this.#slider.max = String(remembered("frame", () => this.frame) ?? 0);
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

  /**
   * @param {Preview} preview
   * @param {Promise<void>} readout playing waits for that too
   */
  show({ scene, facts: { input, shader }, output }, readout) {
    if (shader) {
      const hasVideo = shader.links.some(({ textures }) => textures.some(({ file }) => file?.is_still === false));
      const hasTimedValue = scene.values.some(([, value]) => followsTime(value));
      byId("timeline").hidden = input.is_still && !shader.reads_time && !hasVideo && !hasTimedValue;
    }
    const isTimed = !byId("timeline").hidden;
    if (shader || isTimed) this.#slider.max = String(isTimed ? this.#lastFrame(input) : 0);
    byId("frame-number").textContent =
      input.is_still || !input.frames ? `${input.frame}` : `${input.frame} / ${input.frames - 1}`;

    if (!isTimed) this.#play(false);
    if (!isTimed && shader && scene.frame > 0) this.#changed();
    clearTimeout(this.#timer);
    if (!this.#isPlaying || !output) return;
    const timer = setTimeout(
      () => readout.then(() => timer === this.#timer && this.#isPlaying && this.#step()),
      this.#steppedAt + 1000 / input.rate - performance.now(),
    );
    this.#timer = timer;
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
