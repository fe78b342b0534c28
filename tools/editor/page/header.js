// The buttons at the top of the page.

import * as api from "./api.js";
import { commandFor, resultName } from "./command.js";
import { byId, download, element } from "./dom.js";
import { toast } from "./notices.js";

/** @import { SavedFile } from "./file.js" */
/** @import { Previewer } from "./previewer.js" */

/** The page follows the system until the button is pressed. */
export function addTheme() {
  const { classList } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => classList.toggle("dark", system.matches);
  classList.toggle("dark", system.matches);
  byId("theme").onclick = () => classList.toggle("dark");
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
      file.startFrom({ name, text });
      file.code.focus();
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
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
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
  const working = () => {
    if (!previewer.latest?.output) throw new Error("The shader has an error, so there is no picture to export.");
    return previewer.latest;
  };
  byId("export").onclick = async () => {
    const { scene, facts } = working();
    download(await api.png(scene), resultName(facts.input.name, ".png"));
  };
  byId("copy-command").onclick = async () => {
    const preview = working();
    const known = start.path ? undefined : start.library.find(({ text }) => text === preview.scene.text);
    const command = commandFor(start, known?.name ?? file.path, preview);
    await navigator.clipboard.writeText(command);
    const notes = ["Copied"];
    if (!known && !file.isSaved && !start.is_snippet) notes.push("save the shader first");
    if (preview.facts.input.frames === 1 && preview.scene.frame > 0) notes.push("it draws a picture at frame 0");
    toast(`${notes.join("; ")}:\n${command}`);
  };
}
