import * as api from "./api.js";
import { byId, contextOf, element } from "./dom.js";

/**
 * shdc decodes what it can, to the same pixels as `shdc run`. The browser decodes the rest.
 * @param {File} file
 * @returns {Promise<Blob>}
 */
async function inKnownFormat(file) {
  if (!/^image\/(webp|avif|gif)$/.test(file.type)) return file;
  const picture = await createImageBitmap(file);
  const canvas = element("canvas", { width: picture.width, height: picture.height });
  contextOf(canvas).drawImage(picture, 0, 0);
  return new Promise((resolve) => canvas.toBlob((png) => resolve(png ?? file)));
}

/** Takes the pictures that the user drops or chooses. */
export class Pictures {
  #largest;
  #changed;

  /**
   * @param {number} largest in bytes
   * @param {() => void} changed
   */
  constructor(largest, changed) {
    this.#largest = largest;
    this.#changed = changed;

    /** @type {(type: "dragover" | "dragleave" | "drop", event: DragEvent) => void} */
    const drag = (type, event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation(); // CodeMirror would insert the file as text
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") this.#use("", event.dataTransfer.files[0]);
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
      addEventListener(type, (event) => drag(type, event), { capture: true });
  }

  /** @param {string} texture empty for the input */
  choose(texture) {
    const chooser = byId("chooser", HTMLInputElement);
    chooser.value = "";
    chooser.onchange = () => this.#use(texture, chooser.files?.[0]);
    chooser.click();
  }

  /**
   * @param {string} texture
   * @param {File} [file]
   */
  async #use(texture, file) {
    if (!file) return;
    if (file.type.startsWith("video/"))
      throw new Error("A video cannot be dropped: start the editor with -i and its name.");
    const picture = await inKnownFormat(file);
    if (picture.size > this.#largest)
      throw new Error(`${file.name} is over ${this.#largest / 2 ** 20} MiB: start the editor with -i and its name.`);
    await api.setPicture(texture, file.name, picture);
    this.#changed();
  }
}
