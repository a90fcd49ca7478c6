// All that the user does is an event in a list, which is only ever added to. So two tabs cannot
// overwrite each other, and anything can be undone.
//
//   category  id, name, words       a new category, or a new name or words for one
//   merge     id, into              `into` is null for "none of these"
//   import    answers, checks       what a file brought
//   start                           nothing before this is undone
//   answer    text, labels, turn    `labels` is null for a skip; `turn` is what the model said
//   review    text, labels
//   undo      target

export class History {
  categories = new Map(); // by id
  answers = new Map(); // by text: labels, or null if it was skipped
  checks = new Map(); // by text: the guess for a random text, and the first answer to it
  reviewed = new Set();
  returned = new Map(); // by text: the turn of an undone answer, with its guess as it was then
  started = false;
  last = null; // the event that an undo would take back
  formerNames = new Map();
  #merged = new Map();

  constructor(events) {
    const undone = new Map(events.filter(({ kind }) => kind === "undo").map(({ target }) => [target]));
    for (const event of events) {
      if (undone.has(event.key)) undone.set(event.key, event);
      else if (event.kind === "undo") this.#undo(undone.get(event.target));
      else this.#apply(event);
    }
  }

  #undo(event) {
    if (event?.kind !== "answer" || this.answers.has(event.text)) return;
    this.returned.delete(event.text);
    this.returned.set(event.text, event.turn);
  }

  #apply(event) {
    const { kind, id, name, words, into, text, labels, turn } = event;
    this.last = this.started ? event : null;
    if (kind === "start") {
      [this.started, this.last] = [true, null];
    } else if (kind === "category") {
      if (!this.#merged.has(id)) this.categories.set(id, { id, name, words });
      this.formerNames.set(id, name);
    } else if (kind === "merge") {
      if ((into === null || this.categories.has(into)) && this.categories.delete(id)) this.#merged.set(id, into);
    } else if (kind === "import") {
      for (const answer of event.answers) this.answers.set(answer.text, answer.labels);
      for (const check of event.checks) {
        this.checks.set(check.text, check);
        if (!this.answers.has(check.text)) this.answers.set(check.text, null);
      }
    } else {
      this.answers.set(text, labels ?? this.answers.get(text) ?? null);
      this.returned.delete(text);
      if (kind === "review") this.reviewed.add(text);
      if (turn?.drawn && !this.checks.has(text)) this.checks.set(text, { ...turn, answer: null });
      // A review starts where the model disagrees, so its corrections would flatter the model.
      const check = this.checks.get(text);
      if (check?.answer === null) this.checks.set(text, { ...check, answer: labels });
    }
  }

  // The categories that these have become, in the order of the list.
  present(ids) {
    const follow = (id) => (this.#merged.has(id) ? follow(this.#merged.get(id)) : id);
    const now = new Set(ids?.map(follow));
    const order = now.size > 1 ? this.categories.keys() : now;
    return ids && [...order].filter((id) => now.has(id) && this.categories.has(id));
  }

  get given() { return [...this.answers].filter(([, labels]) => labels); }

  // Answers by category, with null for "none of these".
  counts() {
    const counts = new Map();
    for (const [, labels] of this.given) {
      const ids = this.present(labels);
      for (const id of ids.length ? ids : [null]) counts.set(id, (counts.get(id) ?? 0) + 1);
    }
    return counts;
  }

  // As the server takes it: categories go by their places. `idsOf` turns them back.
  lesson() {
    const ids = [...this.categories.keys()];
    const places = (labels) => this.present(labels)?.map((id) => ids.indexOf(id)) ?? null;
    const lesson = {
      categories: [...this.categories.values()].map(({ name, words }) => ({ name, words })),
      answers: this.given.map(([text, labels]) => ({ text, labels: places(labels) })),
      checks: [...this.checks.values()].map(({ text, guess, confidence, learned, answer }) =>
        ({ text, guess: places(guess), confidence, learned, answer: places(answer) })),
    };
    return { lesson, idsOf: (found) => found?.map((place) => ids[place]) ?? null };
  }
}
