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
  const links = start.links.flatMap(({ is_snippet, text }, n) => {
    if (is_snippet) return ["-e", n === start.edited ? scene.text : text];
    return [asPath(n === start.edited ? shader : text)];
  });
  const linkOf = (/** @type {string} */ name) => start.links.findIndex(({ prefix }) => name.startsWith(prefix));
  // The edited link may get another name, but it keeps its place.
  const byPlace = (/** @type {string} */ name) =>
    start.links.length > 1 ? `${linkOf(name) + 1}.${name.slice(start.links[linkOf(name)].prefix.length)}` : name;
  // Only `-p` declares the parameters of code.
  const isOfCode = (/** @type {string} */ name) => start.links[linkOf(name)].is_snippet;
  const declared = facts.shader?.parameters ?? [];
  const values = scene.values.filter(([name]) => !isOfCode(name));
  for (const { name, value } of declared.filter((each) => isOfCode(each.name)))
    values.push([name, new Map(scene.values).get(name) ?? String(value)]);
  const words = [
    ...["shdc", "run", ...links, ...start.options],
    ...values.flatMap(([name, value]) => ["-p", `${byPlace(name)}=${value}`]),
    ...Object.entries(facts.textures).flatMap(([name, file]) => ["-t", `${byPlace(name)}=${file}`]),
    ...["-i", asPath(input.name), "-o", asPath(resultName(input.name, extension))],
  ];
  return words.map(quoted).join(" ");
}
