import * as api from "./api.js";
import { byId, download } from "./dom.js";
import { remembered } from "./memory.js";
import { Alert, toast } from "./notices.js";
import { Spelling } from "./spelling.js";

/** @import { Code } from "./code.js" */

/** Keeps the text and its file together. Neither replaces changes in the other unless the user says so. */
export class SavedFile {
  #start;
  #code;
  /** @type {string} */
  #name;
  /** @type {Map<string, string>} The names of texts that were opened or replaced, so that undo brings each back. */
  #names = new Map();
  /** @type {string} What the file was when it was last read or written, even if it has gone since. */
  #revision;
  /** @type {Spelling} */
  #spelling;
  #conflict = new Alert();
  #loss = new Alert();
  /** @type {Promise<unknown>} A save and a look take turns, so that neither takes the other's work for a stranger's. */
  #turn = Promise.resolve();

  /**
   * @param {api.Start} start
   * @param {api.Contents} contents
   * @param {(text: string) => Code} open
   */
  constructor(start, contents, open) {
    const kept = remembered("file", () => ({
      name: this.#name,
      revision: this.#revision,
      bytes: this.#spelling.asString,
      text: this.#code.text,
      history: this.#code.history,
    }));
    this.#start = start;
    this.#name = kept?.name ?? (start.is_snippet ? "snippet.txt" : `${start.name}.fx`);
    this.#revision = kept?.revision ?? contents.revision;
    this.#spelling = kept ? Spelling.fromString(kept.bytes) : new Spelling(contents.bytes);
    this.#code = open(kept?.text ?? this.#spelling.text);
    this.#code.onChange(() => this.#showState());
    if (kept) this.#code.history = kept.history;
    this.#showState();
    addEventListener("beforeunload", (event) => (this.#isEdited || this.#loss.isShown) && event.preventDefault());
  }

  get code() {
    return this.#code;
  }

  /** The file's path, or the name under which it is downloaded. */
  get path() {
    return this.#start.path || this.#name;
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  startFrom(name, text) {
    this.#names.set(this.#code.text, this.#name).set(text, name);
    this.#code.text = text;
    this.#code.focus();
  }

  get isSaved() {
    return !this.#isEdited && this.#revision !== "" && !this.#loss.isShown;
  }

  get #isEdited() {
    return this.#code.text !== this.#spelling.text;
  }

  async save() {
    if (this.#start.path) await this.#inTurn(() => this.#write(this.#revision));
    else this.download();
  }

  /** A browser does not tell whether it went through, so the text does not count as saved. */
  download() {
    const name = this.path.replace(/.*\//, "");
    const line = this.#spelling.firstLossyLine(this.#code.text);
    download(this.#spelling.spell(this.#code.text), name);
    const caveat = line ? ` Line ${line} had bytes that are not UTF-8, and has \ufffd in their place.` : "";
    toast(`Sent ${name} to the browser's downloads.${caveat}`);
  }

  /** Deals with whatever has become of the file, and gives the revisions. */
  look() {
    return this.#inTurn(async () => {
      const now = await api.revisions();
      if (now.file === this.#revision) this.#settle();
      else await this.#meet(await api.readFile());
      return now;
    });
  }

  /**
   * @template T
   * @param {() => Promise<T>} action
   */
  #inTurn(action) {
    return (this.#turn = this.#turn.then(action, action));
  }

  /** @param {string} replaced the revision that may be overwritten */
  async #write(replaced) {
    const line = this.#spelling.firstLossyLine(this.#code.text);
    if (line)
      throw new Error(`Not saved: line ${line} has bytes that are not UTF-8. Replace each \ufffd, or undo the edit.`);
    const bytes = this.#spelling.spell(this.#code.text);
    const revision = await api.writeFile(bytes, replaced);
    if (revision === null) {
      toast("Not saved, since the file has changed.");
      return this.#meet(await api.readFile());
    }
    this.#accept({ revision, bytes: new Uint8Array(await bytes.arrayBuffer()) });
  }

  /** @param {api.Contents} theirs what another program has made of the file */
  async #meet(theirs) {
    if (theirs.revision === this.#revision) {
      this.#settle();
    } else if (!theirs.revision) {
      this.#conflict.hide();
      this.#loss.show(`${this.path} has been moved or deleted.`, {
        "Save it again": () => this.#choose(() => this.#write("")),
      });
    } else if (!this.#isEdited || new Spelling(theirs.bytes).text === this.#code.text) {
      this.#load(theirs);
    } else {
      this.#loss.hide();
      this.#conflict.show(`Another program has changed ${this.path}, and the text here is not saved.`, {
        "Load the file": () => this.#choose(async () => this.#load(await api.readFile())),
        "Overwrite it": () => this.#choose(async () => this.#overwrite(await api.readFile())),
      });
    }
    this.#showState();
  }

  /**
   * The button goes with its alert, so the keys go back to the code.
   * @param {() => Promise<void>} action
   */
  #choose(action) {
    this.#code.focus();
    return this.#inTurn(action);
  }

  /** @param {api.Contents} theirs it goes into the history of undo */
  async #overwrite(theirs) {
    const mine = this.#code.text;
    this.#code.text = new Spelling(theirs.bytes).text;
    this.#code.text = mine;
    await this.#write(theirs.revision);
    toast("Ctrl-Z shows what the other program wrote.");
  }

  /** @param {api.Contents} contents */
  #load(contents) {
    this.#accept(contents);
    if (!this.#isEdited) return;
    this.#code.text = this.#spelling.text;
    toast(`Loaded ${this.path} again. Ctrl-Z brings back the text from before.`);
  }

  /** @param {api.Contents} contents */
  #accept({ revision, bytes }) {
    this.#revision = revision;
    this.#spelling = new Spelling(bytes);
    this.#settle();
  }

  #settle() {
    this.#conflict.hide();
    this.#loss.hide();
    this.#showState();
  }

  #showState() {
    this.#name = this.#names.get(this.#code.text) ?? this.#name;
    const state = this.isSaved ? "Saved" : this.#isEdited ? "Edited" : this.#start.path ? "Not saved yet" : "";
    const [, folder, name] = /^(.*\/|)(.*)$/s.exec(this.path) ?? [];
    for (const [id, text] of Object.entries({ state, folder, "file-name": name }))
      if (byId(id).textContent !== text) byId(id).textContent = text;
    byId("name").title = this.path;
    document.title = `${this.#isEdited ? "• " : ""}${name} – shd`;
  }
}
