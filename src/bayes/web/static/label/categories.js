// The view that adds, renames and merges categories.
import { $, button, confirmed, element } from "../dom.js";
import { Failure } from "../server.js";
import { Status } from "../status.js";
import { newId } from "../storage.js";
import { commas, say, settings, wellFormed } from "../words.js";

const LONGEST_WORD = 200;
const [list, form] = [$("#category-list"), $("#new-category")];
const [newName, newWords] = form.elements;
const status = new Status($("#view-categories .status"));
const rows = new Map(); // by id. They are kept, so that a change elsewhere does not disturb typing.
let project;

const tidy = (text) => wellFormed(text).replace(/[\s\p{Cc}\u200b]+/gu, " ").trim();
const spelling = (name) => name.normalize("NFKC").toLowerCase().replace(/(?<=\S)[.。]$/, "");
// Chinese has no phrases with spaces, so there a space parts words too.
const wordsOf = (text) => text.split(/[,，、;；|\t]|(?<=\p{Script=Han})\s+(?=\p{Script=Han})/u).map((word) => tidy(word).slice(0, LONGEST_WORD)).map(wellFormed).filter(Boolean);

// Returns whether it could be saved.
function save(id, typedName, typedWords) {
  const [name, words] = [tidy(typedName), wordsOf(typedWords)];
  const others = [...project.history.categories.values()].filter((other) => other.id !== id);
  const taken = [project.none, ...others.map((other) => other.name)].map(spelling);
  const fault = (!name && "name_missing") || (taken.includes(spelling(name)) && "name_taken")
    || (others.length >= settings.limits.categories && "many_categories");
  if (fault) {
    status.fail(new Failure(say(fault, { name, most: settings.limits.categories })));
  } else {
    status.show();
    project.add({ kind: "category", id, name, words });
  }
  return !fault;
}

async function merge(id) {
  const { history } = project;
  const [{ name }, n] = [history.categories.get(id), history.counts().get(id) ?? 0];
  const others = [...history.categories.values()].filter((other) => other.id !== id);
  const choice = element("select", "", ...others.map((other) => new Option(other.name, other.id)), new Option(say("none"), ""));
  if (history.started && !others.length) return status.fail(new Failure(say("last_category")));
  if (history.started && !(await confirmed(say("merge"), element("label", "", say("merge_into", { name, n }), choice)))) return;
  project.add({ kind: "merge", id, into: (history.started && choice.value) || null });
  status.show();
  newName.focus();
}

function newRow(id) {
  const [name, words] = [newName, newWords].map((model) => Object.assign(element("input", ""), {
    maxLength: model.maxLength, ariaLabel: model.ariaLabel, onchange: () => save(id, name.value, words.value) || reset(),
  }));
  const reset = () => { name.value = project.history.categories.get(id).name; };
  words.placeholder = newWords.ariaLabel;
  const remove = button("button", () => merge(id));
  return { name, words, remove, node: element("li", "", name, words, remove) };
}

export function draw(open) {
  if (project !== open) status.show();
  project = open;
  const { categories, started } = project.history;
  for (const id of rows.keys()) if (!categories.has(id)) rows.delete(id);
  for (const { id, name, words } of categories.values()) {
    if (!rows.has(id)) rows.set(id, newRow(id));
    const row = rows.get(id);
    if (document.activeElement !== row.name) row.name.value = name;
    if (document.activeElement !== row.words) row.words.value = commas(words);
    row.remove.textContent = say(started ? "merge_or_remove" : "remove");
  }
  const nodes = [...categories.keys()].map((id) => rows.get(id).node);
  if (nodes.length !== list.children.length || nodes.some((node, at) => node !== list.children[at])) {
    list.replaceChildren(...nodes);
  }
  $("#start").hidden = $("#preview").hidden = started;
  $("#preview ul").replaceChildren(...project.sample.slice(0, 3).map((text) => element("li", "", text)));
}

export const focus = () => newName.focus({ preventScroll: true });

// Saves what is typed in the empty row, if anything is. Returns whether all is well.
export function addTyped() {
  if (!newName.value.trim() && !newWords.value.trim()) return true;
  if (!save(newId(), newName.value, newWords.value)) return false;
  form.reset();
  return true;
}

export function ready() {
  if (!addTyped()) return false;
  if (!project.history.categories.size) status.fail(new Failure(say("category_first")));
  return project.history.categories.size > 0;
}

form.onsubmit = (event) => {
  event.preventDefault();
  addTyped();
  newName.focus();
  $(project.history.started ? "#new-category" : "#start").scrollIntoView({ block: "nearest" });
};

// A pasted list, as from a topics file or two columns of a sheet, gives a category a line.
newName.onpaste = (event) => {
  const lines = event.clipboardData.getData("text").split(/[\r\n]+/).filter((line) => line.trim());
  if (lines.length < 2) return;
  event.preventDefault();
  lines.every((line) => {
    const [, name, words] = /^([^=＝:：\t]*).?(.*)$/s.exec(line);
    return save(newId(), name.slice(0, newName.maxLength), words);
  });
};
