import * as api from "./api.js";
import { byId } from "./dom.js";
import { toast } from "./notices.js";
import { Spelling } from "./spelling.js";

/** @import { SavedFile } from "./file.js" */

const shaderNames = /\.(fxh?|hlsli?|effect|shader|psh|glsl|frag|fs|hook|json)$/i;

/** Takes the files that the user drops or chooses: pictures, LUTs and shaders. */
export class Pictures {
  /** @type {api.Link[]} */
  #links = [];
  #start;
  #file;
  #changed;

  /**
   * @param {api.Start} start
   * @param {SavedFile} file
   * @param {() => void} changed
   */
  constructor(start, file, changed) {
    this.#start = start;
    this.#file = file;
    this.#changed = changed;

    /** @type {(type: "dragover" | "dragleave" | "drop", event: DragEvent) => void} */
    const drag = (type, event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation(); // CodeMirror would insert the file as text
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") this.#drop(event.dataTransfer);
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
      addEventListener(type, (event) => drag(type, event), { capture: true });
  }

  /** @param {api.Facts} facts */
  show({ shader }) {
    this.#links = shader?.links ?? this.#links;
  }

  /** @param {string} texture empty for whatever the file's type suggests */
  choose(texture) {
    const chooser = byId("chooser", HTMLInputElement);
    chooser.value = "";
    chooser.onchange = () => chooser.files?.[0] && this.#use(texture, chooser.files[0]);
    chooser.click();
  }

  /** @param {string} texture */
  async remove(texture) {
    await api.removePicture(texture);
    this.#changed();
  }

  /** @param {DataTransfer} dropped */
  async #drop({ items, files }) {
    const folder = [...items].map((item) => item.webkitGetAsEntry()).find((entry) => entry?.isDirectory);
    if (folder) throw new Error(`${folder.name} is a folder. Drop one of its files.`);
    for (const file of [...files]) await this.#use("", file);
  }

  /**
   * @param {string} texture
   * @param {File} file
   */
  async #use(texture, file) {
    const largest = this.#start.largest_upload;
    if (file.type.startsWith("video/"))
      throw new Error("A video cannot be dropped: start the editor with -i and its name.");
    if (file.size > largest)
      throw new Error(`${file.name} is over ${largest / 2 ** 20} MiB: name it when you start the editor.`);
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`The browser cannot read ${file.name}.`);
    });
    if (!texture && shaderNames.test(file.name)) return this.#open(file.name, new Spelling(new Uint8Array(bytes)).text);
    await api.setPicture(
      texture || (/\.cube$/i.test(file.name) ? this.#placeForLut() : ""),
      file.name,
      new Blob([bytes]),
    );
    this.#changed();
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  #open(name, text) {
    if (this.#start.is_snippet) throw new Error(`This is code for -e. For ${name}, start the editor with its name.`);
    if (text.includes("\0")) throw new Error(`${name} is not UTF-8 text.`);
    this.#file.startFrom(name, text);
    const saving = this.#start.path && ` Save writes it to ${this.#start.path}.`;
    toast(`This is the text of ${name}.${saving} Ctrl-Z brings back the text from before.`);
  }

  /** A 3D texture that has no picture, or else one that has a LUT, or else the table of a new link. */
  #placeForLut() {
    const all = this.#links.flatMap(({ textures }) => textures.filter(({ is_lut }) => is_lut));
    return (all.find(({ file }) => !file) ?? all.at(-1))?.key ?? this.#start.added_lut;
  }
}
