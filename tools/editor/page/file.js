import * as api from "./api.js";
import { byId, download } from "./dom.js";
import { Alert, messageOf, toast } from "./notices.js";
import { Spelling } from "./spelling.js";

/** @import { Code } from "./code.js" */

const pollInterval = 400;

/** Keeps the text and its file together. Neither replaces changes in the other unless the user says so. */
export class SavedFile {
  #start;
  #code;
  #name;
  #revision;
  #spelling;
  #conflict = new Alert();
  #loss = new Alert();
  /** A save and a look at the file take turns, so that neither mistakes the other's work for a stranger's. */
  #turn = Promise.resolve();

  /**
   * @param {api.Start} start
   * @param {api.Contents} contents
   * @param {(text: string) => Code} open
   */
  constructor(start, contents, open) {
    this.#start = start;
    this.#name = start.is_snippet ? "snippet.txt" : `${start.name}.fx`;
    this.#revision = contents.revision;
    this.#spelling = new Spelling(contents.revision ? contents.bytes : new TextEncoder().encode(start.text));
    this.#code = open(this.#spelling.text);
    this.#code.onChange(() => this.#showState());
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

  /** @param {{name: string, text: string}} shader one of the library's */
  startFrom({ name, text }) {
    this.#name = `${name}.fx`;
    this.#code.text = text;
  }

  get isSaved() {
    return !this.#isEdited && this.#revision !== "";
  }

  get #isEdited() {
    return this.#code.text !== this.#spelling.text;
  }

  save() {
    return this.#inTurn(() => this.#write(this.#revision));
  }

  /** @param {() => void} includesChanged */
  async watch(includesChanged) {
    const gone = new Alert();
    for (let includes; ; await new Promise((resume) => setTimeout(resume, pollInterval))) {
      try {
        await this.#inTurn(async () => {
          const now = await api.revisions();
          if (now.file === this.#revision) this.#conflict.hide();
          else await this.#meet(await api.readFile());
          if (now.includes !== (includes ??= now.includes)) includesChanged();
          includes = now.includes;
        });
        gone.hide();
      } catch (failure) {
        gone.show(`Not connected to the file: ${messageOf(failure)}.`, { "Download the text": () => this.#download() });
      }
    }
  }

  /** @param {() => Promise<void>} action */
  #inTurn(action) {
    return (this.#turn = this.#turn.then(action, action));
  }

  /** @param {string} replaced the revision that may be overwritten */
  async #write(replaced) {
    const bytes = this.#spelling.spell(this.#code.text);
    const revision = this.#start.path ? await api.writeFile(bytes, replaced) : this.#download();
    if (revision === null) return this.#meet(await api.readFile());
    this.#accept({ revision, bytes: new Uint8Array(await bytes.arrayBuffer()) });
  }

  #download() {
    download(this.#spelling.spell(this.#code.text), this.path.replace(/.*\//, ""));
    return "";
  }

  /** @param {api.Contents} theirs what another program has made of the file */
  async #meet(theirs) {
    if (!theirs.revision) {
      this.#revision = "";
      this.#loss.show(`${this.path} has been moved or deleted.`, { "Save it again": () => this.save() });
      this.#showState();
    } else if (!this.#isEdited || new Spelling(theirs.bytes).text === this.#code.text) {
      this.#load(theirs);
    } else {
      this.#conflict.show(`Another program has changed ${this.path}, and the text here is not saved.`, {
        "Load the file": () => this.#inTurn(async () => this.#load(await api.readFile())),
        "Overwrite it": () => this.#inTurn(async () => this.#overwrite(await api.readFile())),
      });
    }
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
    this.#conflict.hide();
    this.#loss.hide();
    this.#showState();
  }

  #showState() {
    const state = this.isSaved ? "Saved" : this.#isEdited ? "Edited" : this.#start.path ? "Not saved yet" : "";
    if (byId("state").textContent !== state) byId("state").textContent = state;
    if (byId("name").textContent !== this.path) byId("name").textContent = this.path;
    document.title = `${this.#isEdited ? "• " : ""}${this.path} – shd`;
  }
}
