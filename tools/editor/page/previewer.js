import * as api from "./api.js";
import { byId } from "./dom.js";

/** A render gives way to a newer one at this age, in milliseconds. Most finish during a drag, so that it is seen. */
const patience = { withTyping: 40, withDragging: 1000 };

/** Keeps the preview in step with the scene. */
export class Previewer {
  /** @type {api.Preview | undefined} */
  latest;

  #hasHadPicture = false;
  /** @type {Promise<unknown>} */
  #pending = Promise.resolve();
  #scene;
  #arrived;
  #sent = 0;
  #shown = 0;
  #sentAt = -Infinity;
  #sentText = "";
  #timer = 0;
  #slowTimer = 0;

  /**
   * @param {() => api.Scene} scene
   * @param {(preview: api.Preview) => void} arrived
   */
  constructor(scene, arrived) {
    this.#scene = scene;
    this.#arrived = arrived;
  }

  update() {
    const age = performance.now() - this.#sentAt;
    const wait = (this.#scene().text === this.#sentText ? patience.withDragging : patience.withTyping) - age;
    clearTimeout(this.#timer);
    if (wait <= 0) this.#send();
    else this.#timer = setTimeout(() => this.#send(), wait);
  }

  /** The preview of the scene as it was at this call, or later. */
  async current() {
    if (this.#timer) this.#send();
    const wanted = this.#sent;
    while (this.#shown < wanted) {
      const pending = this.#pending;
      await pending.catch((failure) => {
        if (pending === this.#pending) throw failure;
      });
    }
    return this.latest;
  }

  #send() {
    this.#pending = this.#fetch();
  }

  async #fetch() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#sentAt = performance.now();
    this.#slowTimer ||= setTimeout(() => (byId("progress").textContent = "Rendering…"), 300);
    const number = ++this.#sent;
    const scene = this.#scene();
    this.#sentText = scene.text;
    try {
      const preview = await api.preview(scene, this.latest);
      if (number > this.#shown) this.#show(preview, number);
    } finally {
      if (number === this.#sent) this.#rest();
    }
  }

  /**
   * @param {api.Preview} preview
   * @param {number} number
   */
  #show(preview, number) {
    this.#shown = number;
    this.latest = preview;
    this.#hasHadPicture ||= Boolean(preview.output);
    this.#arrived(preview);
  }

  #rest() {
    clearTimeout(this.#slowTimer);
    this.#slowTimer = 0;
    this.#sentAt = -Infinity;
    const isOld = this.#hasHadPicture && (this.#shown < this.#sent || !this.latest?.output);
    byId("progress").textContent = isOld ? "Last good picture" : "";
    if (this.#timer) this.#send();
  }
}
