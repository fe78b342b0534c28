/** @param {string} string with a character for each byte */
const bytesOf = (string) => Uint8Array.from(string, (byte) => byte.charCodeAt(0));

/**
 * How a file spells its text. A line that is not edited is saved as it was read, whatever its encoding and its end.
 */
export class Spelling {
  /** As CodeMirror has it: with no byte-order mark, and with \n between lines. */
  text;
  /** The file, with a character for each byte. */
  asString;

  #mark;
  #lines;
  #usualEnd;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    const asBytes = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
    this.asString = asBytes;
    this.#mark = asBytes.startsWith("\xef\xbb\xbf") ? "\ufeff" : "";
    const parts = asBytes.slice(3 * this.#mark.length).split(/(\r\n|\r|\n)/);
    const texts = new TextDecoder().decode(bytes).split(/\r\n|\r|\n/);
    this.#lines = texts.map((text, n) => ({ text, bytes: parts[2 * n], end: parts[2 * n + 1] }));
    this.#usualEnd = parts[1] ?? "\n";
    this.text = texts.join("\n");
  }

  /** @param {string} string as `asString` */
  static fromString(string) {
    return new Spelling(bytesOf(string));
  }

  /**
   * The number of a line that was edited, and so has lost its bytes that are not UTF-8; or 0.
   * @param {string} text
   */
  firstLossyLine(text) {
    return this.#withOriginals(text).findIndex(({ line, old }) => !old && line.includes("\ufffd")) + 1;
  }

  /** @param {string} text */
  spell(text) {
    const parts = this.#withOriginals(text).flatMap(({ line, old }) => [
      old ? bytesOf(old.bytes) : line,
      old?.end ?? this.#usualEnd,
    ]);
    return new Blob([this.#mark, ...parts.slice(0, -1)]);
  }

  /** @param {string} text */
  #withOriginals(text) {
    const unused = new Map(this.#lines.map((line) => [line.text, this.#lines.slice(0, 0)]));
    for (const line of this.#lines) unused.get(line.text)?.push(line);
    return text.split("\n").map((line) => ({ line, old: unused.get(line)?.shift() }));
  }
}
