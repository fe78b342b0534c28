/**
 * How a file spells its text. A line that is not edited is saved as it was read, whatever its encoding and its end.
 */
export class Spelling {
  /** As CodeMirror has it: with no byte-order mark, and with \n between lines. */
  text;

  #mark;
  #lines;
  #usualEnd;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    const asBytes = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
    this.#mark = asBytes.startsWith("\xef\xbb\xbf") ? "\ufeff" : "";
    const parts = asBytes.slice(3 * this.#mark.length).split(/(\r\n|\r|\n)/);
    const texts = new TextDecoder().decode(bytes).split(/\r\n|\r|\n/);
    this.#lines = texts.map((text, n) => ({ text, bytes: parts[2 * n], end: parts[2 * n + 1] }));
    this.#usualEnd = parts[1] ?? "\n";
    this.text = texts.join("\n");
  }

  /** @param {string} text */
  spell(text) {
    const unused = new Map(this.#lines.map((line) => [line.text, this.#lines.slice(0, 0)]));
    for (const line of this.#lines) unused.get(line.text)?.push(line);
    const parts = text.split("\n").flatMap((line, n) => {
      const old = unused.get(line)?.shift();
      if (!old && line.includes("\ufffd"))
        throw new Error(
          `Not saved: line ${n + 1} has bytes that are not UTF-8. Replace each \ufffd, or undo the edit.`,
        );
      return [old ? Uint8Array.from(old.bytes, (byte) => byte.charCodeAt(0)) : line, old?.end ?? this.#usualEnd];
    });
    return new Blob([this.#mark, ...parts.slice(0, -1)]);
  }
}
