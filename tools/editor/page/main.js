// Puts the page together.

import * as api from "./api.js";
import { Code } from "./code.js";
import { watch } from "./connection.js";
import { Controls } from "./controls.js";
import { byId, makeMovable } from "./dom.js";
import { SavedFile } from "./file.js";
import { addExports, addLibrary, addSaving, addTheme } from "./header.js";
import { drawHistogram } from "./histogram.js";
import { messageOf, toast } from "./notices.js";
import { Pictures } from "./pictures.js";
import { Previewer } from "./previewer.js";
import { Readout } from "./readout.js";
import { Report } from "./report.js";
import { Targets } from "./targets.js";
import { Timeline } from "./timeline.js";
import { Viewer } from "./viewer.js";

/** @param {api.Facts} facts */
function describePictures({ input, output }) {
  const sizes = new Set([input, output ?? input].map(({ width, height }) => `${width}×${height}`));
  return `${input.name.replace(/.*\//, "")} · ${[...sizes].join(" → ")}`;
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof api.Cancelled)) toast(messageOf(event.reason));
  // Any other kind of error is a fault of ours, and belongs in the console too.
  if ([Error, api.Cancelled].includes(event.reason?.constructor)) event.preventDefault();
});
addTheme();
makeMovable(byId("divider"), { start: 0.46, margin: 0.2 }, (at) => (byId("source").style.flexBasis = `${100 * at}%`));

const [start, contents] = await Promise.all([api.start(), api.readFile()]);
const file = new SavedFile(start, contents, (text) => new Code(text, start.intrinsics));
const { code } = file;
const update = () => previewer.update();
const pictures = new Pictures(start, file, update);
const controls = new Controls(start, pictures, update);
const timeline = new Timeline(update);
const targets = new Targets(update);
const scene = () => ({ text: code.text, values: controls.values, frame: timeline.frame, target: targets.chosen });
/** @type {Previewer} */
const previewer = new Previewer(scene, show);
const report = new Report(code, previewer);
/** @type {Viewer} */
const viewer = new Viewer(() => readout.update());
const readout = new Readout(viewer, previewer);

/** The edited link goes by its present name, and a name that comes twice gets its place. @param {api.Link[]} links */
function addTitles(links) {
  const own = start.is_snippet ? start.name : file.path.replace(/.*\/|\.\w+$/g, "");
  const names = links.map(({ name }, n) => (n === start.edited ? own : name));
  names.forEach(
    (name, n) => (links[n].title = names.indexOf(name) === names.lastIndexOf(name) ? name : `${name}(${n + 1})`),
  );
}

/** @param {api.Preview} preview */
function show(preview) {
  const { facts, output } = preview;
  addTitles(facts.shader?.links ?? []);
  viewer.show(preview);
  byId("picture-facts").textContent = describePictures(facts);
  report.show(preview);
  controls.show(preview);
  pictures.show(facts);
  targets.show(facts);
  timeline.show(preview, readout.update());
  if (output) requestAnimationFrame(() => setTimeout(drawHistogram, 20, output)); // the picture goes first
}

byId("open-picture").onclick = () => pictures.choose("");
addLibrary(start, file);
addSaving(file);
addExports(start, file, previewer);
code.onChange(update);
watch(file, update);
update();
