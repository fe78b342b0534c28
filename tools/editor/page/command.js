/** @import { Clip, Preview, Start } from "./api.js" */

/** Stands for a folder that the browser does not tell. */
export const unknownFolder = "path/to/";

/** The options that describe the file that was given with `-i`. */
const inputOptions = /^--(in-.*|matrix|range|transfer|primaries|siting|scan)$/;

/** @param {string} word */
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`);

/** @param {string} path which must not pass for an option */
const asPath = (path) => (path.startsWith("-") ? `./${path}` : path);

/** @param {Clip} clip */
const pathOf = ({ name, is_upload }) => (is_upload ? unknownFolder + name : asPath(name));

/**
 * A name for the result, in the current folder.
 * @param {string} input
 * @param {string} extension
 */
export function resultName(input, extension) {
  return `${input.replace(/.*\//, "").replace(/\.\w+$/, "")}-filtered${extension}`;
}

/**
 * The file is of a type that holds all that the preview shows, transparency too.
 * @param {Preview} preview
 */
function outputWords({ facts: { input, output } }) {
  const to = (/** @type {string} */ extension) => ["-o", asPath(resultName(input.name, extension))];
  const own = /\.\w+$/.exec(input.name)?.[0] ?? ".y4m";
  if (input.is_still) {
    const first = output?.first_frame ?? 0;
    const frames = input.frame > 0 ? ["--frames", `${first}:${input.frame + 1}`] : [];
    return [...frames, ...to(first < input.frame ? "-%d.png" : ".png")];
  }
  if (input.kind === "video") return to(output?.is_opaque_video ? own : ".mov");
  return to(input.kind === "pages" ? own : ".png");
}

/**
 * The line for a POSIX shell that makes what a preview shows.
 * @param {Start} start
 * @param {string} shader a path, or a name in the library
 * @param {Preview} preview
 */
export function commandFor(start, shader, preview) {
  const { scene, facts } = preview;
  const links = facts.shader?.links ?? [];
  const given = new Map(scene.values);
  const words = ["shdc", "run"];
  /** @type {string[]} */
  const settings = [];
  links.forEach(({ name, parameters, textures }, n) => {
    const { is_snippet, text, technique } = start.links[n] ?? { text: name };
    if (is_snippet) words.push("-e", n === start.edited ? scene.text : text);
    else words.push(asPath(n === start.edited ? shader : text) + (technique ? `:technique=${technique}` : ""));

    const nameOf = (/** @type {{name: string, key: string}} */ each) => (links.length > 1 ? each.key : each.name);
    for (const each of parameters) {
      // Only `-p` declares the parameters of code.
      const value = (each.refusal ? undefined : given.get(each.key)) ?? (is_snippet ? String(each.value) : undefined);
      if (value !== undefined) settings.push("-p", `${nameOf(each)}=${value}`);
    }
    for (const [key, value] of given)
      if (key.startsWith(`${n + 1}.shd_`))
        settings.push("-p", `${nameOf({ key, name: key.replace(/^\d+\./, "") })}=${value}`);
    for (const each of textures) if (each.file) settings.push("-t", `${nameOf(each)}=${pathOf(each.file)}`);
  });
  const options = start.options.filter(([name]) => !(facts.input.is_upload && inputOptions.test(name)));
  words.push(...options.flat(), ...settings, "-i", pathOf(facts.input), ...outputWords(preview));
  return words.map(quoted).join(" ");
}
