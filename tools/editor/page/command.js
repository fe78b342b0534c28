/** @import { Preview, Start } from "./api.js" */

/** @param {string} word */
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`);

/** @param {string} path which must not pass for an option */
const asPath = (path) => (path.startsWith("-") ? `./${path}` : path);

/**
 * A name for the result, in the current folder.
 * @param {string} input
 * @param {string} extension
 */
export function resultName(input, extension) {
  return `${input.replace(/.*\//, "").replace(/\.\w+$/, "")}-filtered${extension}`;
}

/**
 * The line for a POSIX shell that makes what a preview shows.
 * @param {Start} start
 * @param {string} shader a path, or a name in the library
 * @param {Preview} preview
 */
export function commandFor(start, shader, { scene, facts }) {
  const { input } = facts;
  const extension = input.frames === 1 ? ".png" : (/\.\w+$/.exec(input.name)?.[0] ?? ".y4m");
  const words = [
    ...["shdc", "run", ...(start.is_snippet ? ["-e", scene.text] : [asPath(shader)]), ...start.options],
    ...scene.values.flatMap(([name, value]) => ["-p", `${name}=${value}`]),
    ...Object.entries(facts.textures).flatMap(([name, file]) => ["-t", `${name}=${file}`]),
    ...["-i", asPath(input.name), "-o", asPath(resultName(input.name, extension))],
  ];
  return words.map(quoted).join(" ");
}
