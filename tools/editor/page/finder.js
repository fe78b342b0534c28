import { byId, onKeys } from "./dom.js";

/** The bar over the code that finds, replaces and goes to a line. It heeds case, as shaders do. */
export class Finder {
  #bar = byId("finder");
  #sought = byId("sought", HTMLInputElement);
  #replacement = byId("replacement", HTMLInputElement);
  #line = byId("line", HTMLInputElement);
  /** @type {CodeMirror.TextMarker[]} */
  #marks = [];
  #editor;

  /** @param {CodeMirror.Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#sought.oninput = () => this.#mark();
    editor.on("changes", () => this.#mark());
    this.#sought.onkeydown = ({ key, shiftKey }) => void (key === "Enter" && this.find(shiftKey));
    onKeys(this.#replacement, { Enter: () => this.#replace() });
    onKeys(this.#line, { Enter: () => this.#goToLine() });
    onKeys(this.#bar, { Escape: () => this.#close() });
    byId("replace-one").onclick = () => this.#replace();
    byId("replace-all").onclick = () => this.#replaceAll();
    byId("close-finder").onclick = () => this.#close();
  }

  /** @param {"find" | "replace" | "line"} job */
  open(job) {
    this.#bar.hidden = false;
    for (const part of this.#bar.children) part.toggleAttribute("hidden", !part.matches(`[data-for~=${job}]`));
    const selection = this.#editor.getSelection();
    if (selection && !selection.includes("\n")) this.#sought.value = selection;
    const input = job === "line" ? this.#line : this.#sought;
    input.focus();
    input.select();
    this.#mark();
  }

  /** It goes round the ends of the text. */
  find(backwards = false) {
    const [editor, matches] = [this.#editor, this.#matches()];
    const next = backwards
      ? (matches.findLast(({ to }) => CodeMirror.cmpPos(to, editor.getCursor("from")) <= 0) ?? matches.at(-1))
      : (matches.find(({ from }) => CodeMirror.cmpPos(from, editor.getCursor("to")) >= 0) ?? matches[0]);
    if (next) editor.setSelection(next.from, next.to);
  }

  #matches() {
    const all = [];
    const cursor = this.#editor.getSearchCursor(this.#sought.value, undefined, false);
    while (cursor.findNext()) all.push({ from: cursor.from(), to: cursor.to() });
    return all;
  }

  #mark() {
    const isShown = !this.#bar.hidden && !this.#sought.hidden;
    const matches = isShown ? this.#matches() : [];
    byId("matches").textContent = this.#sought.value && `${matches.length} found`;
    this.#editor.operation(() => {
      for (const mark of this.#marks) mark.clear();
      const mostMarks = 2000;
      this.#marks = matches
        .slice(0, mostMarks)
        .map(({ from, to }) => this.#editor.markText(from, to, { className: "found" }));
    });
  }

  #replace() {
    const isFound = this.#sought.value && this.#editor.getSelection() === this.#sought.value;
    if (isFound) this.#editor.replaceSelection(this.#replacement.value);
    this.find();
  }

  #replaceAll() {
    this.#editor.operation(() => {
      for (const { from, to } of this.#matches().reverse())
        this.#editor.replaceRange(this.#replacement.value, from, to);
    });
    this.#editor.focus();
  }

  #goToLine() {
    const [line, column] = this.#line.value.split(":").map((number) => Math.max(parseInt(number) || 1, 1) - 1);
    this.#editor.setCursor(line, column ?? 0);
    this.#close();
  }

  #close() {
    this.#bar.hidden = true;
    this.#mark();
    this.#editor.focus();
  }
}
