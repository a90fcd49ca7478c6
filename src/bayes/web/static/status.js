// The line that says what is going on: progress, the result, an error, or a question.
import { button, download, element } from "./dom.js";
import { Failure } from "./server.js";
import { commas, say, settings, shorten } from "./words.js";

// A question as a list to pick from. `pick` gets the option and its value.
export function choices({ option, choices }, pick) {
  const named = (value) => {
    const key = `choice_${option}_${value}`;
    return Object.hasOwn(settings.words, key) ? say(key) : value;
  };
  return element("ul", "choices", ...choices.map(({ value, samples }) => element("li", "", button(
    "", () => pick(option, value),
    element("b", "", named(value)), " ",
    element("small", "", commas(samples.map((sample) => shorten(sample, 40)))),
  ))));
}

export class Status {
  #box; #form; #control; #retry;

  // A question is offered if `form` has its option: see Dropzone.
  constructor(box, form) {
    [this.#box, this.#form] = [box, form];
    window.addEventListener("unlocked", () => this.#retry?.());
  }

  get busy() { return Boolean(this.#control); }

  // Also ends the work in hand.
  show(kind = "", ...content) {
    this.#control?.abort();
    this.#control = this.#retry = null;
    this.#draw(kind, content);
  }

  #draw(kind, content) {
    const focused = this.#box.contains(document.activeElement);
    this.#box.className = `status ${kind}`;
    this.#box.replaceChildren(...content);
    if (focused) this.#box.focus({ preventScroll: true });
  }

  fail(error, again) {
    if (!(error instanceof Failure)) console.error(error);
    const { message, questions, passing } =
      error instanceof Failure ? error : new Failure(say("unexpected", { cause: String(error) }));
    const asked = questions.filter(({ option }) => this.#form?.has(option));
    this.show(
      asked.length ? "asking" : "failed",
      element("p", "", message),
      ...asked.map((question) => choices(question, (...answer) => this.#form.answer(...answer))),
      ...(passing && again ? [button("button", again, say("retry"))] : []),
    );
    this.#retry = passing ? again : null;
    this.#box.scrollIntoView({ block: "nearest" });
  }

  // Runs `work` in place of any earlier work, and then `done` with its result, unless it was
  // cancelled or failed. Without a label it runs unseen.
  async run(label, work, done) {
    const [text, bar] = [element("span", "", label ?? ""), element("progress", "")];
    const again = () => this.run(label, work, done);
    const stop = () => this.show("", say("cancelled"), " ", button("link", again, say("retry")));
    if (label) this.show("busy", text, bar, button("button", stop, say("cancel")));
    this.#control?.abort();
    const { signal } = this.#control = new AbortController();
    bar.ariaLabel = label;
    const progress = (share) => (share < 1 ? bar.setAttribute("value", share) : bar.removeAttribute("value"));
    try {
      const result = await work({ signal, progress: label && progress });
      if (signal.aborted) return;
      this.#control = null;
      this.show();
      await done(result);
    } catch (error) {
      if (!signal.aborted) this.fail(error, again);
    }
  }

  // Makes a button save what `get` gives: a name and a Blob. One file is made at a time.
  downloads(control, get) {
    control.onclick = () => {
      if (!this.busy) this.run(say("preparing"), get, (file) => download(...file));
      this.#box.scrollIntoView({ block: "nearest" });
    };
  }
}
