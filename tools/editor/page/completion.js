import * as api from "./api.js";
import * as glsl from "./glsl.js";
import * as hlsl from "./hlsl.js";

/** @param {string} text */
export const languageOf = (text) => (glsl.isLanguageOf(text) ? glsl : hlsl);

/** The compiler is asked once for each word, however much of it is typed. */
let latest = { around: "", names: Promise.resolve(/** @type {Awaited<ReturnType<api.completions>>} */ ([])) };

/**
 * @param {string} before
 * @param {string} after
 */
function namesBetween(before, after) {
  const around = JSON.stringify([before, after]);
  if (around !== latest.around) latest = { around, names: api.completions(before, after) };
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
  return { list, from, to };
}

/**
 * In a list that opened by itself, Enter still ends the line, unless the user has moved in the list.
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
    if (key === "Enter" && isUnasked) editor.closeHint();
    if (["ArrowUp", "ArrowDown", " "].includes(key)) isUnasked = false;
  });
}
