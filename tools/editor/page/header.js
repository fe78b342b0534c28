// The buttons at the top of the page.

import * as api from "./api.js";
import { commandFor, resultName, unknownFolder } from "./command.js";
import { byId, download, element } from "./dom.js";
import { remembered } from "./memory.js";
import { toast } from "./notices.js";

/** @import { SavedFile } from "./file.js" */
/** @import { Previewer } from "./previewer.js" */

/** The page follows the system until the button is pressed. */
export function addTheme() {
  const { classList } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @type {boolean | undefined} */
  let isDark = remembered("theme", () => isDark);
  const follow = () => classList.toggle("dark", isDark ?? system.matches);
  system.onchange = follow;
  follow();
  byId("theme").onclick = () => (isDark = classList.toggle("dark"));
}

/**
 * @param {api.Start} start
 * @param {SavedFile} file
 */
export function addLibrary(start, file) {
  const dialog = byId("library", HTMLDialogElement);
  byId("open-library").onclick = () => dialog.showModal();
  byId("open-library").hidden = start.is_snippet;
  for (const { name, summary, text } of start.library) {
    const onclick = () => {
      dialog.close();
      file.startFrom(`${name}.fx`, text);
      toast(`This is ${name}. Ctrl-Z brings back the text from before.`);
    };
    const card = element("button", { type: "button", onclick }, element("b", {}, name), element("small", {}, summary));
    byId("library-shaders").append(card);
  }
}

/** @param {SavedFile} file */
export function addSaving(file) {
  byId("save").onclick = () => file.save();
  addEventListener("keydown", (event) => {
    // Where the letters are not Latin, the key goes by its place.
    const isS = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() === "s" : event.code === "KeyS";
    if (!isS || event.altKey || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    file.save();
  });
}

/**
 * @param {api.Start} start
 * @param {SavedFile} file
 * @param {Previewer} previewer
 */
export function addExports(start, file, previewer) {
  const working = async () => {
    const preview = await previewer.current();
    if (!preview?.output) throw new Error("The shader has an error, so there is no result yet.");
    return preview;
  };
  byId("export").onclick = async () => {
    const { scene, facts } = await working();
    download(await api.png(scene), resultName(facts.input.name, `${scene.target && `-${scene.target}`}.png`));
  };
  byId("copy-command").onclick = async () => {
    const preview = await working();
    const known = start.path ? undefined : start.library.find(({ text }) => text === preview.scene.text);
    const command = commandFor(start, known?.name ?? (start.path || unknownFolder + file.path), preview);
    await navigator.clipboard.writeText(command);
    const notes = ["Copied"];
    if (!known && !file.isSaved && !start.is_snippet) notes.push("save the shader first");
    if (command.includes(unknownFolder)) notes.push(`put the file's real folder in place of ${unknownFolder}`);
    if (preview.scene.target) notes.push("it writes the output, and not the target that is shown");
    toast(`${notes.join("; ")}:\n${command}`);
  };
}
