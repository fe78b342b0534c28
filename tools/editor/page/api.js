// What the page asks of shdc; routes.cpp is the other end.

/**
 * @typedef {object} Start
 * @property {string} name
 * @property {string} path empty if there is no file to save
 * @property {boolean} is_snippet
 * @property {{is_snippet: boolean, text: string, technique: string}[]} links with the code or the name of each
 * @property {number} edited its place among them
 * @property {string} added_lut the key of the table of a link that comes after them, once that is set
 * @property {string[][]} options those that `shdc run` needs too
 * @property {[string, string][]} values
 * @property {number} largest_upload
 * @property {{hlsl: string[], glsl: string[]}} intrinsics
 * @property {{name: string, summary: string, text: string}[]} library
 *
 * @typedef {{text: string, values: [string, string][], frame: number, target: string}} Scene
 *
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} key the name with the place of its link, as in 2.amount
 * @property {string} type
 * @property {string} label
 * @property {number[]} default
 * @property {number[]} value
 * @property {string} [refusal] why the scene's value was not taken
 * @property {number} [min]
 * @property {number} [max]
 * @property {number} [step]
 * @property {{name: string, value: number}[]} [choices]
 * @property {string} [widget]
 *
 * @typedef {{name: string, is_upload: boolean, is_still: boolean}} Clip
 * @typedef {{name: string, key: string, is_lut: boolean, file: Clip | null}} Texture
 * @typedef {{name: string, title: string, parameters: Parameter[], textures: Texture[], targets: {name: string, key: string}[]}} Link
 * @typedef {{severity: string, message: string, line: number, column: number, file?: string}} Problem
 * @typedef {{width: number, height: number, aspect: number}} Size with the width of a pixel over its height
 * @typedef {Size & Clip & {key: string, kind: string, frame: number, frames: number | null, rate: number}} Input
 * @typedef {Size & {is_opaque_video: boolean, first_frame: number}} Output
 *
 * @typedef {object} Facts
 * @property {{links: Link[], reads_time: boolean}} [shader] if it compiles
 * @property {Output & {backend: string, compile_ms: number, frame_ms: number}} [output] if it runs
 * @property {Problem[]} problems
 * @property {Input} input
 *
 * @typedef {{scene: Scene, facts: Facts, input: ImageData, output?: ImageData}} Preview
 * @typedef {{revision: string, bytes: Uint8Array}} Contents the revision is empty if there is no file
 */

/** A newer preview has taken the place of this request. */
export class Cancelled extends Error {}

const page = crypto.randomUUID();
let serial = 0;

/**
 * @param {string} route
 * @param {Blob | string} [body]
 * @param {Record<string, string>} query
 */
async function ask(route, body, query = {}) {
  const address = `${route}?${new URLSearchParams(query)}`;
  const reply = await fetch(address, { method: body ? "POST" : "GET", body }).catch(() => {
    throw new Error("shdc edit is no longer running");
  });
  if (reply.status === 410) throw new Cancelled();
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

/**
 * @param {string} route
 * @param {object} question
 */
function post(route, question) {
  return ask(route, JSON.stringify({ page, ...question }));
}

/**
 * Reads straight into one buffer, which for a picture is much faster than `arrayBuffer`.
 * @param {Response} reply
 */
async function bytesOf(reply) {
  const reader = /** @type {ReadableStream} */ (reply.body).getReader({ mode: "byob" });
  let buffer = new ArrayBuffer(Number(reply.headers.get("Content-Length")));
  for (let filled = 0; filled < buffer.byteLength;) {
    const { value } = await reader.read(new Uint8Array(buffer, filled));
    if (!value?.length) throw new Error("the reply was cut short");
    buffer = value.buffer;
    filled += value.length;
  }
  return new Uint8Array(buffer);
}

/**
 * Splits a line of JSON from the bytes after it.
 * @param {Response} reply
 */
async function headAndBytes(reply) {
  const bytes = await bytesOf(reply);
  const end = bytes.indexOf(10);
  return { head: JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes: bytes.subarray(end + 1) };
}

/** @returns {Promise<Start>} */
export async function start() {
  return (await ask("start")).json();
}

/** @returns {Promise<{file: string, others: string}>} */
export async function revisions() {
  return (await ask("revisions")).json();
}

/** @returns {Promise<Contents>} */
export async function readFile() {
  const { head, bytes } = await headAndBytes(await ask("file"));
  return { revision: head.revision, bytes };
}

/**
 * @param {Blob} contents
 * @param {string} revision the one to replace
 * @returns {Promise<string | null>} the new revision, or null if the file is at another and was left alone
 */
export async function writeFile(contents, revision) {
  return (await (await ask("file", contents, { revision })).json()).revision;
}

/**
 * @param {Scene} scene
 * @param {Preview} [earlier] its input is not sent again
 * @returns {Promise<Preview>}
 */
export async function preview(scene, earlier) {
  const key = earlier?.facts.input.key ?? "";
  const { head, bytes } = await headAndBytes(await post("preview", { scene, serial: ++serial, input_key: key }));
  const facts = /** @type {Facts} */ (head);
  let offset = bytes.byteOffset;
  /** @param {Size} size */
  const next = ({ width, height }) => {
    const pixels = new Uint8ClampedArray(bytes.buffer, offset, 4 * width * height);
    offset += pixels.length;
    return new ImageData(pixels, width, height);
  };
  const output = facts.output && next(facts.output);
  return { scene, facts, output, input: earlier && facts.input.key === key ? earlier.input : next(facts.input) };
}

/**
 * @param {Scene} scene
 * @param {string} stage
 * @returns {Promise<{text: string, times: {name: string, ms: number}[]}>}
 */
export async function listing(scene, stage) {
  return (await post("listing", { scene, stage })).json();
}

/**
 * @param {Scene} scene
 * @param {number[]} [input] a pixel of the input
 * @param {number[]} [output] one of the output
 * @returns {Promise<{input?: string[], output?: string[]}>}
 */
export async function probe(scene, input, output) {
  return (await post("probe", { scene, input, output })).json();
}

/**
 * @param {string} before the text up to the word that is being typed
 * @param {string} after
 * @returns {Promise<{name: string, detail: string}[]>}
 */
export async function completions(before, after) {
  return (await post("complete", { before, after })).json();
}

/** @param {Scene} scene */
export async function png(scene) {
  return (await post("export", { scene })).blob();
}

/**
 * @param {string} texture empty for the input
 * @param {string} name
 * @param {Blob} picture
 */
export async function setPicture(texture, name, picture) {
  await ask("picture", picture, { texture, name });
}

/** @param {string} texture */
export async function removePicture(texture) {
  await post("remove", { texture });
}
