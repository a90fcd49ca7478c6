// The user's models, and the choice among them. The browser has each one's file, so the server
// is free to forget it.
import { $, confirmed, download } from "./dom.js";
import { copyOf } from "./files.js";
import { Failure, fetchJson } from "./server.js";
import { Status } from "./status.js";
import { guard, newId, read, recall, remember, watch, write } from "./storage.js";
import { say, settings } from "./words.js";

const select = $("#model");
const served = select.options[0];
const status = new Status($("#models .status"));
const keys = new Map(); // by model: a promise of the key under which the server holds it
const unkept = new Set(); // those that the browser has not stored
let models = [];
let announced = null;

export const shelf = new EventTarget(); // "change": the list is new; "choice": so is the choice
export const allModels = () => models;
export const chosenModel = () => models.find(({ id }) => id === select.value) ?? null;
export const modelName = (model) => model?.name ?? served.text;
export const saveModel = ({ name, blob }) => download(`${name}.bayes`, blob);

export function chooseModel(id) {
  select.replaceChildren(served, ...models.map((model) => new Option(model.name, model.id)));
  select.value = models.some((model) => model.id === id) ? id : "";
  $("#save-model").hidden = $("#delete-model").hidden = !select.value;
  remember("model", select.value);
  shelf.dispatchEvent(new Event("change"));
  if (announced === select.value) return;
  announced = select.value;
  shelf.dispatchEvent(new Event("choice"));
}

async function load(wanted) {
  const stored = (await read("models", (store) => store.getAll())) ?? [];
  const all = new Map([...stored, ...unkept].map((model) => [model.id, model]));
  models = [...all.values()].sort((a, b) => a.made - b.made);
  chooseModel(wanted ?? select.value);
}

function forget(model) {
  models = models.filter(({ id }) => id !== model.id);
  unkept.delete(model);
  return write(["models"], (store) => store.delete(model.id));
}

// Keeps a model and chooses it. It takes the place of an earlier one from the same `project`.
export async function addModel({ name: stem, key, ...rest }) {
  const earlier = models.find(({ project }) => project && project === rest.project);
  let name = stem;
  for (let n = 2; models.some((other) => other !== earlier && other.name === name); n++) {
    name = `${stem} (${n})`;
  }
  const model = { ...rest, name, id: newId(), made: Date.now() };
  if (key) keys.set(model.id, Promise.resolve(key));
  unkept.add(model);
  if (await write(["models"], (store) => store.put(model))) unkept.delete(model);
  if (earlier) await forget(earlier);
  await load(model.id);
  return chosenModel();
}

const lend = ({ name, blob }, job) => fetchJson("model", { name }, blob, job);

// Gives `ask` the model's key, and sends the model again if the server no longer has it.
export async function withModel(model, ask) {
  if (!model) return ask(null);
  for (let again = true; ; again = false) {
    if (!keys.has(model.id)) {
      const lent = lend({ ...model, name: `${model.name}.bayes` }).then((answer) => answer.model);
      keys.set(model.id, lent);
      lent.catch(() => keys.delete(model.id));
    }
    const key = keys.get(model.id);
    try {
      return await ask(await key);
    } catch (error) {
      if (error.code !== "page.no_such_model" || !again) throw error;
      if (keys.get(model.id) === key) keys.delete(model.id);
    }
  }
}

export function openModels(files) {
  $("#models").scrollIntoView({ block: "nearest" });
  status.run(say("opening"), async (job) => {
    let model;
    for (const file of files) {
      const { name } = file;
      if (file.size > settings.limits.model) {
        throw new Failure(say("too_large", { name, most: settings.limits.model >> 20 }));
      }
      const blob = await copyOf(file);
      const { model: key, info } = await lend({ name, blob }, job);
      model = await addModel({ name: name.replace(/\.bayes$/i, ""), blob, key, info });
    }
    return model;
  }, ({ name, info }) => status.show("", say("opened", { name, n: info.classes.length })));
}

select.onchange = () => { status.show(); chooseModel(select.value); };
$("#save-model").onclick = () => saveModel(chosenModel());
$("#open-model").onchange = ({ target }) => {
  if (target.files.length) openModels([...target.files]);
  target.value = "";
};
$("#delete-model").onclick = async () => {
  const model = chosenModel();
  if (!(await confirmed(say("delete"), say("delete_model", { name: model.name })))) return;
  await forget(model);
  status.show();
  chooseModel("");
  select.focus();
};
guard(() => unkept.size > 0);
watch("models", () => load());
load(recall("model") ?? "");
