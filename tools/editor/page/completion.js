import * as api from "./api.js";
import * as glsl from "./glsl.js";
import * as hlsl from "./hlsl.js";

/** @param {string} text */
export const languageOf = (text) => (glsl.isLanguageOf(text) ? glsl : hlsl);

/** The compiler is asked once for each word, however much of it is typed. */
let latest = { around: "", names: Promise.resolve(/** @type {Awaited<ReturnType<api.completions>>} */ ([])) };

/** Whether what had been typed for the latest list was a name already. */
let isWordWhole = false;

/**
 * @param {string} before
 * @param {string} after
 */
function namesBetween(before, after) {
  const around = JSON.stringify([before, after]);
  if (around === latest.around) return latest.names;
  latest = { around, names: api.completions(before, after) };
  latest.names.catch(() => (latest.around = ""));
  return latest.names;
}

/**
 * @param {CodeMirror.Editor} editor
 * @returns {Promise<CodeMirror.Hints | null>}
 */
export async function complete(editor) {
  const to = editor.getCursor();
  if (/comment|string|number/.test(editor.getTokenAt(to).type ?? "")) return null;
  const [, dot, start] = /(\.?)(\w*)$/.exec(editor.getLine(to.line).slice(0, to.ch)) ?? [];
  const from = { line: to.line, ch: to.ch - start.length };

  const text = editor.getValue();
  const names = await namesBetween(text.slice(0, editor.indexFromPos(from)), text.slice(editor.indexFromPos(to)));
  if (text !== editor.getValue()) return complete(editor);
  const { keywords, types } = languageOf(text);
  const own = dot || names.length === 0 ? [] : [...keywords, ...types, "true", "false"];
  const list = [...names, ...own.map((name) => ({ name, detail: "" }))]
    .filter(({ name }) => name.startsWith(start))
    .sort((a, b) => Number(b.name === start) - Number(a.name === start))
    .map(({ name, detail }) => ({ text: name, displayText: name + detail.replace(/^(?=\w)/, ": ") }));
  isWordWhole = list[0]?.text === start;
  return { list, from, to };
}

/**
 * A list that opened by itself takes only Tab and the down arrow, and not even those if the word is whole.
 * @param {CodeMirror.Editor} editor
 */
export function offerWhileTyping(editor) {
  let isUnasked = false;
  editor.on("inputRead", (_, { origin }) => {
    const { line, ch } = editor.getCursor();
    const isInName = /(?<![.\w])[A-Za-z_]\w+$|(\b[A-Za-z_]\w*|[)\]])\.\w*$/.test(editor.getLine(line).slice(0, ch));
    if (origin !== "+input" || !isInName || editor.state.completionActive?.widget) return;
    editor.showHint();
    isUnasked = true;
  });
  editor.on("keydown", (_, { key }) => {
    const isForCode = /^(Enter|ArrowUp|Home|End|Page)/.test(key) || (isWordWhole && ["Tab", "ArrowDown"].includes(key));
    if (isUnasked && isForCode) editor.closeHint();
    if (["ArrowDown", " "].includes(key)) isUnasked = false;
  });
}
