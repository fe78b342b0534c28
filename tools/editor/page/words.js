// What the lists of each language are made with.

/** @param {string} text */
export const words = (text) => text.trim().split(/\s+/);

/** @param {string[]} names */
const table = (names) => Object.fromEntries(names.map((name) => [name, true]));

/**
 * The settings of CodeMirror's mode for languages like C.
 * @param {{keywords: string[], types: string[], constants: string[]}} language
 * @param {string[]} functions
 */
export const modeOf = ({ keywords, types, constants }, functions) => ({
  name: "clike",
  keywords: table(keywords),
  types: table(types),
  atoms: table(constants),
  builtin: table(functions),
  blockKeywords: table(words("do else for if struct switch while")),
  hooks: {
    /** @param {CodeMirror.StringStream} line */
    "#": (line) => line.match(/([^/]|\/(?![/*]))*/) && "meta",
  },
});
