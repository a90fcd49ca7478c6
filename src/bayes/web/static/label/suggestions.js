// A queue of texts with the model's guesses. It is renewed in the background after every answer,
// so the next text never waits for the server.
import { fetchJson } from "../server.js";
import { settings } from "../words.js";

const TREND_EVERY = 20; // answers
const RETRY_MS = 5000;

// It sends "change" whenever the server has answered, or failed to.
export class Suggestions extends EventTarget {
  facts = null; // accuracy, multi_label, levelled_off, and colours by category
  error = null;
  #project; #timer;
  #turns = [];
  #current = null;
  #control = new AbortController();
  #busy = false;
  #stale = false;
  #poolStart;
  #judged = -Infinity; // the answers at the last look at the trend

  constructor(project) {
    super();
    this.#project = project;
    this.#poolStart = Math.floor(Math.random() * project.others.length);
  }

  stop() {
    this.#control.abort();
    clearTimeout(this.#timer);
  }

  // The turn to show: undefined before the server's first word, and null when none is left.
  current() {
    const { history: { answers, returned }, drawn, others } = this.#project;
    const back = [...returned.values()].at(-1);
    if (back) return back;
    if (!this.#current || answers.has(this.#current.text)) {
      if (!this.facts && !this.error) return undefined;
      const free = (text) => !answers.has(text);
      const plain = () => others.find(free) ?? drawn.find(free);
      const due = (answers.size + 1) % settings.limits.drawnEvery === 0;
      const queued = this.#turns.filter(({ text }) => free(text));
      const turn = queued.find((each) => each.drawn === due) ?? queued[0] ?? { text: plain() };
      this.#current = turn.text ? turn : null;
    }
    return this.#current;
  }

  // The first of these texts that are still to be asked, going round from `start`.
  #waiting(texts, start, most) {
    const { answers, returned } = this.#project.history;
    const found = [];
    let room = settings.limits.poolCharacters;
    for (let step = 0; step < texts.length && found.length < most && room > 0; step++) {
      const text = texts[(start + step) % texts.length];
      if (answers.has(text) || returned.has(text) || text === this.#current?.text) continue;
      found.push(text);
      room -= text.length;
    }
    return found;
  }

  async #ask() {
    const { lesson, idsOf } = this.#project.lesson();
    const learned = lesson.answers.length;
    const drawn = this.#waiting(this.#project.drawn, 0, settings.limits.queue);
    const pool = this.#waiting(this.#project.others, this.#poolStart, settings.limits.pool);
    const trend = Math.abs(learned - this.#judged) >= TREND_EVERY;
    this.#poolStart += pool.length;
    const body = JSON.stringify({ lesson, drawn, pool, trend });
    const { turns, colours, ...facts } = await fetchJson("teach/next", {}, body, { signal: this.#control.signal });
    if (trend) this.#judged = learned;
    this.#turns = turns.map(({ text, drawn, guess: { labels, confidence }, likely }) =>
      ({ text, drawn, guess: idsOf(labels), confidence, learned, likely: idsOf(likely) }));
    this.facts = {
      ...facts,
      levelled_off: facts.levelled_off ?? this.facts.levelled_off,
      colours: new Map(colours.map((colour, place) => [idsOf([place])[0], colour])),
    };
  }

  // One request at a time. Answers that come meanwhile go with the next.
  async renew() {
    this.#stale = true;
    if (this.#busy) return;
    this.#busy = true;
    while (this.#stale && !this.#control.signal.aborted) {
      this.#stale = false;
      clearTimeout(this.#timer);
      this.error = await this.#ask().then(() => null, (error) => error);
      if (this.#control.signal.aborted) return;
      if (this.error?.passing) this.#timer = setTimeout(() => this.renew(), RETRY_MS);
      this.dispatchEvent(new Event("change"));
    }
    this.#busy = false;
  }
}
