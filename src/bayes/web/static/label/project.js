// One file's labelling: its rows and its history, kept by the browser as they change.
import { titleOf } from "../files.js";
import { guard, newId, read, write } from "../storage.js";
import { commas, say } from "../words.js";
import { History } from "./history.js";

const STORES = ["projects", "contents", "events"];
const open = new Map(); // by id: this tab's projects, which hold what the browser would not
const storedEvents = (id) => read("events", (store) => store.index("project").getAll(id));

// The events that set up what a file brought with it.
function eventsOf({ categories = [], answers = [], checks = [] }) {
  const ids = categories.map(newId);
  const idsOf = (places) => places?.map((place) => ids[place]) ?? null;
  const events = categories.map((category, place) => ({ kind: "category", id: ids[place], ...category }));
  const imported = {
    kind: "import",
    answers: answers.map(({ text, labels }) => ({ text, labels: idsOf(labels) })),
    checks: checks.map((check) => ({ ...check, guess: idsOf(check.guess), answer: idsOf(check.answer) })),
  };
  return events.length ? [...events, imported, { kind: "start" }] : [];
}

// It sends "change" whenever `history` is new.
export class Project extends EventTarget {
  #events;
  #unsaved = new Set();
  #refused = []; // of those, the ones to write again with the next
  #stored = true;
  #added = 0;

  constructor(about, contents, events) {
    super();
    Object.assign(this, about, contents);
    this.#replay(events);
    open.set(this.id, this);
  }

  // From the server's reading of some files. `categories` are for files that bring none.
  static async create({ drawn, others, sample, rows, distinct, columns, lesson }, files, options, categories) {
    const id = newId();
    const about = { id, name: titleOf(files), made: Date.now(), rows, distinct };
    const contents = { id, files, options, columns, drawn, others, sample, none: lesson.none };
    const project = new Project(about, contents, []);
    project.#stored = await write(STORES.slice(0, 2), (projects, all) => {
      projects.put(about);
      all.put(contents);
    });
    const brought = eventsOf(lesson);
    await project.add(...(brought.length ? brought : categories.map((each) => ({ kind: "category", ...each }))));
    return project;
  }

  // Resolves to null if there is no such project.
  static async load(id) {
    if (open.has(id)) return (await open.get(id).sync()) ? open.get(id) : null;
    const parts = await Promise.all([
      ...STORES.slice(0, 2).map((name) => read(name, (store) => store.get(id))), storedEvents(id),
    ]);
    return parts.every(Boolean) ? new Project(...parts) : null;
  }

  // Each one's name, size and number of answers, the newest first.
  static async list() {
    const stored = (await read("projects", (store) => store.getAll())) ?? [];
    const unstored = [...open.values()].filter((project) => !project.#stored);
    const listed = await Promise.all([...stored, ...unstored].map(async ({ id, name, made, history }) =>
      ({ id, name, made, answers: (history ?? new History((await storedEvents(id)) ?? [])).given.length })));
    return listed.sort((a, b) => b.made - a.made);
  }

  static async remove(id) {
    const kept = open.get(id)?.#stored ?? true;
    open.delete(id);
    if (!kept) return;
    await write(STORES, (projects, contents, events) => {
      projects.delete(id);
      contents.delete(id);
      events.index("project").getAllKeys(id).onsuccess = ({ target }) => {
        for (const key of target.result) events.delete(key);
      };
    });
  }

  static { guard(() => [...open.values()].some((project) => project.#unsaved.size > 0)); }

  #replay(events) {
    this.history = new History(this.#events = events);
    this.dispatchEvent(new Event("change"));
  }

  async add(...given) {
    const events = given.map((event) => ({ ...event, key: newId(), project: this.id }));
    for (const event of events) this.#unsaved.add(event);
    this.#replay([...this.#events, ...events]);
    this.#added++;
    if (!this.#stored) return;
    const batch = [...this.#refused.splice(0), ...events];
    const kept = await write(["events"], (store) => batch.forEach((event) => store.add(event)));
    for (const event of batch) {
      if (kept) this.#unsaved.delete(event);
      else this.#refused.push(event);
    }
  }

  // Takes in what other tabs have added. Resolves to false if one has deleted the project.
  async sync() {
    if (!this.#stored) return true;
    const added = this.#added;
    const [count, stored] = await Promise.all([read("projects", (store) => store.count(this.id)), storedEvents(this.id)]);
    if (count === 0) {
      open.delete(this.id);
      return false;
    }
    if (added !== this.#added) return this.sync(); // what was read lacks the newest
    const known = new Set(stored?.map(({ key }) => key));
    if (stored) this.#replay([...stored, ...[...this.#unsaved].filter(({ key }) => !known.has(key))]);
    return true;
  }

  lesson() {
    const { lesson, idsOf } = this.history.lesson();
    return { lesson: { ...lesson, none: this.none, sample: this.sample }, idsOf };
  }

  // An answer in words.
  named(labels) {
    const names = this.history.present(labels)?.map((id) => this.history.categories.get(id).name);
    return names ? commas(names) || say("none") : say("skipped");
  }
}
