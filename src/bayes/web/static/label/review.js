// The view that goes through earlier answers, the likeliest mistakes first.
import { $, $$, button, element } from "../dom.js";
import { fetchJson } from "../server.js";
import { Status } from "../status.js";
import { say } from "../words.js";
import { Picker } from "./picker.js";

const PAGE = 20;
const [list, search, more] = [$("#review-list"), $("#review-search"), $("#review-more")];
const status = new Status($("#view-review .status"));
let project, suggestions;
let order = []; // of texts, fixed while the view is open so that rows do not jump about
let guesses = new Map();
let limit = PAGE;
let editing = null; // a text and its picker

function revise(text, labels) {
  editing = null;
  project.add({ kind: "review", text, labels });
  const rows = [...list.children];
  const at = rows.findIndex((row) => row.text === text);
  $("button", rows[at + 1] ?? rows[at] ?? list)?.focus();
}

function edit(text) {
  const own = project.history.present(project.history.answers.get(text));
  const start = { guess: guesses.get(text), colours: suggestions.facts?.colours, ticked: own?.[1] ? own : [] };
  editing = { text, picker: new Picker(project, start, (labels) => revise(text, labels)) };
  editing.picker.actions.append(button("button", stopEditing, say("cancel")));
  draw();
  $("button", editing.picker.node).focus();
}

function stopEditing() {
  const { text } = editing;
  editing = null;
  draw();
  $$("button", [...list.children].find((row) => row.text === text)).at(-1).focus();
}

function row(text) {
  const { answers, reviewed } = project.history;
  const [labels, guess] = [answers.get(text), guesses.get(text)];
  const [yours, models] = [project.named(labels), project.named(guess)];
  const differs = guess && models !== yours;
  const actions = element(
    "p", "actions",
    labels ? button("button", () => revise(text, labels), say("keep")) : "",
    differs ? button("button", () => revise(text, guess), say("change_to", { labels: models })) : "",
    button("button", () => edit(text), say("change")),
  );
  const facts = [
    say("yours", { labels: yours }), differs && say("models", { labels: models }), reviewed.has(text) && say("reviewed"),
  ];
  return Object.assign(element(
    "li", differs && !reviewed.has(text) ? "doubted" : "",
    element("p", "text", text),
    element("p", "facts", ...facts.filter(Boolean).map((fact) => element("span", "", fact))),
    editing?.text === text ? editing.picker.node : actions,
  ), { text });
}

export function draw() {
  const { answers } = project.history;
  const wanted = search.value.trim().toLowerCase();
  const fits = (text) => `${text} ${project.named(answers.get(text))}`.toLowerCase().includes(wanted);
  const found = order.filter((text) => answers.has(text) && (!wanted || fits(text)));
  list.replaceChildren(...found.slice(0, limit).map(row));
  more.hidden = found.length <= limit;
  $("#review-empty").hidden = found.length > 0 || status.busy;
}

// Skipped texts follow the answers, and those that were reviewed already come last.
function arrange(ranked) {
  const { answers, reviewed } = project.history;
  const all = [...new Set([...ranked, ...[...answers.keys()].reverse()])];
  order = all.sort((a, b) => reviewed.has(a) - reviewed.has(b));
  draw();
}

export function enter(...open) {
  [project, suggestions] = open;
  [order, guesses, limit, editing, search.value] = [[], new Map(), PAGE, null, ""];
  const { lesson, idsOf } = project.lesson();
  const ask = (job) => fetchJson("teach/doubts", {}, JSON.stringify({ lesson }), job);
  const ranking = status.run(say("ranking"), ask, ({ answers }) => {
    guesses = new Map(answers.map(({ text, guess }) => [text, idsOf(guess.labels)]));
    arrange(guesses.keys());
  });
  ranking.then(() => status.busy || arrange(guesses.keys())); // without the server: newest first
}

export const leave = () => status.show();

export function onKey(event, typing) {
  if (!editing || (typing && !editing.picker.node.contains(event.target))) return false;
  if (event.key !== "Escape") return editing.picker.key(event);
  stopEditing();
  return true;
}

search.oninput = () => { limit = PAGE; draw(); };
more.onclick = () => {
  limit += PAGE;
  draw();
  $("button", list.children[limit - PAGE]).focus();
};
