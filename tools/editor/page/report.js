import * as api from "./api.js";
import { byId, element, onKeys } from "./dom.js";

/** @import { Code } from "./code.js" */
/** @import { Previewer } from "./previewer.js" */

/** A listing is fetched when the previews pause for this many milliseconds, so that it does not delay them. */
const restBeforeListing = 120;

/** @param {number} number */
const milliseconds = (number) => `${number.toFixed(number < 10 ? 2 : 0)} ms`;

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
    if (!output) return;
    const { backend, compile_ms, frame_ms } = output;
    byId("times").textContent = `compile ${milliseconds(compile_ms)} · frame ${milliseconds(frame_ms)} · ${backend}`;
    this.#listAfter(restBeforeListing);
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
    byId("listing").hidden = this.#stage === "";
    byId("listing").replaceChildren();
    this.#listAfter(0);
    return chosen;
  }

  /** @param {number} delay */
  #listAfter(delay) {
    clearTimeout(this.#timer);
    const timer = setTimeout(async () => {
      const scene = this.#previewer.lastGood?.scene;
      if (!scene || !this.#stage) return;
      const text = await api.listing(scene, this.#stage).catch((/** @type {Error} */ failure) => {
        if (failure instanceof api.Cancelled) throw failure;
        return failure.message;
      });
      if (timer === this.#timer) byId("listing").textContent = text;
    }, delay);
    this.#timer = timer;
  }
}
