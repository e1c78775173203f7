/** A section of the page that does long work: its status line, its error and its buttons.
 * One task runs at a time, and starting another cancels it. */
import { find, make } from "./dom.mjs";

/** @type {{controller: AbortController, ended: Promise<unknown>} | null} */
let current = null;

export function cancel() {
  current?.controller.abort();
}

export class Task {
  #status;
  #problem;
  #start;
  #cancel;

  /** @param {HTMLElement} section */
  constructor(section) {
    this.#status = find(".status", section);
    this.#problem = find(".problem", section);
    this.#start = find(".start", section);
    this.#cancel = find(".cancel", section);
    this.#cancel.addEventListener("click", cancel);
  }

  /** @param {string} text @param {"" | "busy" | "good" | "bad"} mood */
  say(text, mood = "") {
    this.#status.textContent = text;
    this.#status.className = `status ${mood}`;
    this.#problem.hidden = true;
  }

  /** @param {string} title @param {any} error whose `excerpt` is the line of a file at fault */
  fail(title, error) {
    this.say("");
    this.#problem.replaceChildren(make("strong", title), make("p", error?.message ?? `${error}`));
    if (error?.excerpt) this.#problem.append(make("pre", `${error.line} │ ${error.excerpt}`));
    this.#problem.hidden = false;
  }

  /** Cancel takes the start button's place, and its focus.
   * @param {boolean} running */
  #showRunning(running) {
    const [coming, going] = running ? [this.#cancel, this.#start] : [this.#start, this.#cancel];
    const hadFocus = document.activeElement === going;
    if (going) going.hidden = true;
    if (coming) coming.hidden = false;
    if (hadFocus) coming?.focus();
  }

  /** @param {string} doing @param {string} failure the title of an error
   * @param {(signal: AbortSignal) => Promise<void>} work */
  run(doing, failure, work) {
    cancel();
    const controller = new AbortController();
    const ended = Promise.resolve(current?.ended).then(async () => {
      if (controller.signal.aborted) return;
      this.say(doing, "busy");
      this.#showRunning(true);
      try {
        await work(controller.signal);
      } catch (error) {
        if (controller.signal.aborted) this.say("Cancelled.");
        else this.fail(failure, error);
      }
      this.#showRunning(false);
      if (current?.controller === controller) current = null;
    });
    current = { controller, ended };
  }
}
