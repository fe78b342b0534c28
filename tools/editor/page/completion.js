import * as glsl from "./glsl.js";
import * as hlsl from "./hlsl.js";

/** @param {string} text */
export const languageOf = (text) => (glsl.isLanguageOf(text) ? glsl : hlsl);

/**
 * The names that the text uses. Any that is not the language's was declared, here or in an include.
 * @param {string} text
 */
function namesIn(text) {
  return text.replace(/\/\/.*|\/\*[^]*?\*\/|".*?"|<\s*string\b[^>]*>/g, " ").match(/(?<!\w)[A-Za-z_]\w*/g) ?? [];
}

/**
 * @param {CodeMirror.Editor} editor
 * @param {string[]} otherNames those that are declared outside the text
 * @returns {CodeMirror.Hints | null}
 */
export function complete(editor, otherNames) {
  const to = editor.getCursor();
  if (/comment|string|number/.test(editor.getTokenAt(to).type ?? "")) return null;
  const [, dot, start] = /(\.?)(\w*)$/.exec(editor.getLine(to.line).slice(0, to.ch)) ?? [];
  const from = { line: to.line, ch: to.ch - start.length };

  const text = editor.getValue();
  const declared = namesIn(`${text.slice(0, editor.indexFromPos(from))} ${text.slice(editor.indexFromPos(to))}`);
  const { methods, intrinsics, constants, keywords, types } = languageOf(text);
  const functions = dot ? methods : intrinsics;
  const language = dot ? [] : [...otherNames, ...constants, ...keywords, ...types];
  const names = [...new Set([...declared, ...functions.keys(), ...language])].filter((name) => name.startsWith(start));
  if (start && names.includes(start)) return null;

  const list = names.map((name) => ({
    text: name,
    displayText: functions.has(name) ? `${name}(${functions.get(name)})` : name,
  }));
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
    const isInWord = /(?<![.\w])[A-Za-z_]\w+$|\.[A-Z]\w*$/.test(editor.getLine(line).slice(0, ch));
    if (origin !== "+input" || !isInWord || editor.state.completionActive) return;
    editor.showHint();
    isUnasked = true;
  });
  editor.on("keydown", (_, { key }) => {
    if (key === "Enter" && isUnasked) editor.closeHint();
    if (["ArrowUp", "ArrowDown", " "].includes(key)) isUnasked = false;
  });
}
