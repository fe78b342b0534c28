import * as api from "./api.js";
import { byId, element, onKeys } from "./dom.js";

/** @import { Code } from "./code.js" */
/** @import { Previewer } from "./previewer.js" */

/** A listing is fetched when the previews pause for this many milliseconds, so that it does not delay them. */
const restBeforeListing = 120;

/** @param {number} number */
const milliseconds = (number) => `${number.toFixed(number < 10 ? 2 : 0)} ms`;

/** @param {{text: string, times?: {name: string, ms: number}[]}} listing */
function showListing({ text, times = [] }) {
  const max = Math.max(...times.map(({ ms }) => ms));
  const rowOf = (/** @type {(Node | string)[]} */ ...cells) =>
    element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  const rows = times.map(({ name, ms }) =>
    rowOf(milliseconds(ms), element("progress", { max: max || 1, value: ms }), name),
  );
  byId("stage-times").replaceChildren(...rows);
  byId("listing").textContent = text;
  byId("listing-panel").ariaBusy = "false";
}

/** What the compiler has to say, under the code: problems, listings and times. */
export class Report {
  #tabs = [...byId("tabs").querySelectorAll("button")];
  #stage = "";
  #timer = 0;
  #code;
  #previewer;

  /**
   * @param {Code} code
   * @param {Previewer} previewer
   */
  constructor(code, previewer) {
    this.#code = code;
    this.#previewer = previewer;
    this.#tabs.forEach((tab, n, tabs) => {
      /** @param {number} step */
      const move = (step) => this.#select(tabs[(n + step + tabs.length) % tabs.length]).focus();
      tab.onclick = () => this.#select(tab);
      onKeys(tab, { ArrowLeft: () => move(-1), ArrowRight: () => move(1) });
    });
    this.#select(this.#tabs[0]);
  }

  /** @param {api.Preview} preview */
  show({ scene, facts: { problems, output } }) {
    if (scene.text === this.#code.text) this.#code.underline(problems);
    byId("problems").replaceChildren(...problems.map((problem) => this.#entry(problem)));
    Object.assign(byId("problem-count"), {
      textContent: problems.filter(({ severity }) => severity !== "note").length || "",
      className: output ? "warning" : "error",
    });
    byId("times").textContent = output
      ? `compile ${milliseconds(output.compile_ms)} · frame ${milliseconds(output.frame_ms)} · ${output.backend}`
      : "";
    this.#listAfter(output ? restBeforeListing : 0);
  }

  /** @param {api.Problem} problem */
  #entry(problem) {
    const { file, line, column, severity, message } = problem;
    const place = [file, line, column].filter(Boolean).join(":");
    const onclick = () => this.#code.goTo(problem);
    const parts = [place && `${place} `, element("b", {}, severity), ` ${message}`];
    return element("button", { className: severity, onclick }, ...parts);
  }

  /** @param {HTMLButtonElement} chosen */
  #select(chosen) {
    for (const tab of this.#tabs)
      Object.assign(tab, { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
    this.#stage = chosen.dataset.stage ?? "";
    byId("problems").hidden = this.#stage !== "";
    byId("listing-panel").hidden = this.#stage === "";
    byId("targets").hidden = this.#stage !== "graph";
    showListing({ text: "" });
    this.#listAfter(0);
    return chosen;
  }

  /** @param {number} delay */
  #listAfter(delay) {
    clearTimeout(this.#timer);
    byId("listing-panel").ariaBusy = "true";
    const timer = setTimeout(async () => {
      const { latest } = this.#previewer;
      if (!latest || !this.#stage) return;
      if (!latest.output) return showListing({ text: "There is no listing while the shader has an error." });
      const listing = await api.listing(latest.scene, this.#stage).catch((/** @type {Error} */ failure) => {
        if (failure instanceof api.Cancelled) throw failure;
        return { text: failure.message };
      });
      if (timer === this.#timer) showListing(listing);
    }, delay);
    this.#timer = timer;
  }
}
