import { Alert, messageOf } from "./notices.js";

/** @import { SavedFile } from "./file.js" */

const pollInterval = 400;
const patience = 2500;

/**
 * Looks for changes that other programs and other tabs make, and says when shdc cannot be reached.
 * @param {SavedFile} file
 * @param {() => void} outdated is called when the same scene may give another picture
 */
export async function watch(file, outdated) {
  const trouble = new Alert();
  /** @param {string} cause */
  const complain = (cause) => {
    trouble.show(`Not connected: ${cause}. Nothing is saved or drawn.`, { "Download the text": () => file.download() });
    document.body.classList.add("offline");
  };
  for (let others; ; await new Promise((resume) => setTimeout(resume, pollInterval))) {
    const timer = setTimeout(complain, patience, "shdc edit does not answer, as after Ctrl-Z in its terminal");
    try {
      const now = await file.look();
      if (now.others !== (others ??= now.others) || trouble.isShown) outdated();
      others = now.others;
      trouble.hide();
      document.body.classList.remove("offline");
    } catch (failure) {
      complain(messageOf(failure));
    }
    clearTimeout(timer);
  }
}
