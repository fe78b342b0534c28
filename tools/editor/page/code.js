import { complete, languageOf, offerWhileTyping } from "./completion.js";
import { byId } from "./dom.js";
import { Finder } from "./finder.js";
import { modeOf } from "./words.js";

/** @import { Problem, Start } from "./api.js" */

/** The text of the shader, and the marks on it. */
export class Code {
  /** @type {CodeMirror.Editor} */
  #editor;
  /** @type {(() => void)[]} */
  #erasers = [];

  /**
   * @param {string} text
   * @param {Start["intrinsics"]} intrinsics
   */
  constructor(text, intrinsics) {
    let language = languageOf(text);
    this.#editor = CodeMirror(byId("code"), {
      value: text,
      mode: modeOf(language, intrinsics[language.name]),
      theme: "shd",
      indentUnit: 4,
      lineNumbers: true,
      lineWrapping: true,
      matchBrackets: true,
      autoCloseBrackets: true,
      styleActiveLine: true,
      autofocus: true,
      screenReaderLabel: "Shader. Escape leaves the text.",
      hintOptions: { hint: complete, completeSingle: false },
      extraKeys: {
        "Ctrl-Space": "autocomplete",
        "Ctrl-/": "toggleComment",
        "Ctrl-F": () => finder.open("find"),
        "Ctrl-G": () => finder.find(),
        "Shift-Ctrl-G": () => finder.find(true),
        "Ctrl-H": () => finder.open("replace"),
        "Alt-G": () => finder.open("line"),
        Tab: (editor) => editor.execCommand(editor.somethingSelected() ? "indentMore" : "insertSoftTab"),
        "Shift-Tab": "indentLess",
        Esc: () => /** @type {HTMLElement} */ (byId("tabs").querySelector("[aria-selected=true]")).focus(),
      },
    });
    const finder = new Finder(this.#editor);
    offerWhileTyping(this.#editor);
    this.onChange(() => {
      if (language === (language = languageOf(this.text))) return;
      this.#editor.setOption("mode", modeOf(language, intrinsics[language.name]));
    });
    new ResizeObserver(() => this.#editor.refresh()).observe(byId("code"));
  }

  get text() {
    return this.#editor.getValue();
  }

  /** Undo brings back what was there. */
  set text(text) {
    const [cursor, { left, top }] = [this.#editor.getCursor(), this.#editor.getScrollInfo()];
    this.#editor.setValue(text);
    this.#editor.setCursor(cursor);
    this.#editor.scrollTo(left, top);
  }

  /** What undo can bring back, as plain data. */
  get history() {
    return this.#editor.getHistory();
  }

  set history(history) {
    this.#editor.setHistory(history);
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#editor.on("changes", listener);
  }

  focus() {
    this.#editor.focus();
  }

  /** @param {Problem} problem */
  goTo(problem) {
    if (isInText(problem)) this.#editor.setCursor(this.#rangeOf(problem).from);
    this.focus();
  }

  /** @param {Problem[]} problems */
  underline(problems) {
    const editor = this.#editor;
    editor.operation(() => {
      for (const erase of this.#erasers) erase();
      this.#erasers = problems.filter(isInText).map((problem) => {
        const { from, to } = this.#rangeOf(problem);
        const className = `underlined ${problem.severity}`;
        const mark = editor.markText(from, to, { className, attributes: { title: problem.message } });
        const line = editor.addLineClass(from.line, "background", `marked-line ${problem.severity}`);
        return () => {
          mark.clear();
          editor.removeLineClass(line, "background");
        };
      });
    });
  }

  /**
   * The word or sign at a problem, or the last before it if its line ends there.
   * @param {Problem} problem
   */
  #rangeOf(problem) {
    const line = Math.min(problem.line, this.#editor.lineCount()) - 1;
    const text = this.#editor.getLine(line).trimEnd();
    const before = [...text].slice(0, -1).slice(0, Math.max(problem.column - 1, 0));
    const ch = before.join("").length;
    const length = /^(\w+|".*?"|.)/u.exec(text.slice(ch))?.[0].length ?? 0;
    return { from: { line, ch }, to: { line, ch: ch + length } };
  }
}

/** @param {Problem} problem */
function isInText(problem) {
  return problem.line > 0 && !problem.file;
}
