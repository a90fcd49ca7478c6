// Label a file: which project is open, which view of it, and the keys.
import { $, $$, button, confirmed, element } from "../dom.js";
import { Dropzone } from "../dropzone.js";
import { Failure, fetchJson, upload } from "../server.js";
import { recall, remember, watch } from "../storage.js";
import { say, settings } from "../words.js";
import * as ask from "./asking.js";
import * as categories from "./categories.js";
import * as progress from "./progress.js";
import { Project } from "./project.js";
import * as results from "./results.js";
import * as review from "./review.js";
import { Suggestions } from "./suggestions.js";

const section = $("#label");
const views = { ask, categories, review, results };
let project = null;
let suggestions, view;

function draw() {
  const started = project?.history.started;
  $("#workspace").hidden = !project;
  section.classList.toggle("started", Boolean(started));
  if (!project) return;
  $("#project-name").textContent = project.name;
  $("#project-size").textContent = say(project.rows > project.distinct ? "rows_and_texts" : "rows", { n: project.rows, texts: project.distinct });
  views[view].draw(project, suggestions);
  if (started) progress.draw(project, suggestions);
}

function changed() {
  draw();
  if (project.history.started) suggestions.renew();
}

// Once the work goes on, what was said of this or another file has been read.
function tidy() {
  if (project.history.started && !zone.status.busy) zone.hold(project.files, project.options, project.columns);
}

function switchTo(name) {
  views[view]?.leave?.();
  view = name;
  for (const tab of $$("[data-view]", section)) {
    tab.ariaPressed = tab.dataset.view === name;
    $(`#view-${tab.dataset.view}`).hidden = tab.dataset.view !== name;
  }
  views[view].enter?.(project, suggestions);
  draw();
}

async function remove({ id, name }) {
  if (!(await confirmed(say("delete"), say("delete_project", { name })))) return;
  await Project.remove(id);
  if (id === project?.id) close();
  else drawList();
  $(".drop input", section).focus();
}

async function drawList() {
  const others = (await Project.list()).filter(({ id }) => id !== project?.id);
  const when = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  $("#kept").hidden = !others.length;
  $("#kept ul").replaceChildren(...others.map((each) => element(
    "li", "spread",
    element("span", "", element("b", "", each.name), " ", element("small", "", say("kept_answers", { n: each.answers, when: when.format(each.made) }))),
    element(
      "span", "actions",
      button("button", async () => { open(await Project.load(each.id)); enter(); }, say("go_on")),
      button("button quiet", () => remove(each), say("delete")),
    ),
  )));
}

function open(next) {
  for (const listener of [changed, tidy]) project?.removeEventListener("change", listener);
  suggestions?.stop();
  project = next;
  remember("project", project?.id ?? "");
  if (project?.files !== zone.files) zone.hold(project?.files ?? [], project?.options, project?.columns);
  drawList();
  if (!project) return draw();
  suggestions = new Suggestions(project);
  suggestions.addEventListener("change", () => {
    if (view === "ask") ask.draw(project, suggestions);
    progress.draw(project, suggestions);
  });
  project.addEventListener("change", changed);
  project.addEventListener("change", tidy);
  switchTo(project.history.started ? "ask" : "categories");
  changed();
}

const close = () => open(null);

// Brings the work on screen, ready for the keys.
function enter() {
  if (!project) return;
  history.replaceState(null, "", "#label");
  $(project.history.started ? "#label" : "#workspace").scrollIntoView({ block: project.history.started ? "start" : "nearest" });
  views[view].focus?.();
}

const zone = new Dropzone(section, {
  async send(files, options, job) {
    const answer = await fetchJson("teach/texts", ...upload(files, { ...options, lang: settings.lang }), job);
    if (!answer.distinct) throw new Failure(say("no_texts"));
    return answer;
  },
  // Until the first text is shown, a new reading replaces the last and keeps its categories.
  async show(answer, files, options) {
    const draft = project?.history.started ? null : project;
    open(await Project.create(answer, files, options, [...(draft?.history.categories.values() ?? [])]));
    if (draft) await Project.remove(draft.id).then(drawList);
    if (answer.lesson.answers) zone.status.show("", say("resumed", { n: answer.lesson.answers.length }));
    enter();
  },
});

function undo() {
  const { last } = project.history;
  if (!last) return;
  project.add({ kind: "undo", target: last.key });
  if (last.kind !== "answer") return;
  switchTo("ask");
  ask.focus();
}

$("#start").onclick = () => {
  if (!categories.ready()) return;
  project.add({ kind: "start" });
  navigator.storage?.persist?.().catch(() => {}); // or a browser may clear it to make room
  switchTo("ask");
  enter();
};
$("#undo").onclick = undo;
$("#close-project").onclick = () => { close(); $(".drop input", section).focus(); };
$("#delete-project").onclick = () => remove(project);
for (const tab of $$("[data-view]", section)) {
  tab.onclick = () => {
    if (view === "categories" && !categories.addTyped()) return;
    switchTo(tab.dataset.view);
    if (view === "ask") ask.focus();
  };
}

// The keys work inside the section, and also when nothing has the focus and it is on screen.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const { top, bottom } = $("#workspace").getBoundingClientRect();
  const here = section.contains(target) || (target === document.body && top < innerHeight && bottom > 0);
  if (!project?.history.started || !here || event.isComposing || event.altKey || event.repeat) return;
  const typing = target.matches("input:not([type=checkbox]), select, textarea");
  const held = event.ctrlKey || event.metaKey;
  if (!typing && view !== "results" && key.toLowerCase() === (held ? "z" : "u")) undo();
  else if (held || !views[view].onKey?.(event, typing)) return;
  event.preventDefault();
});

async function catchUp() {
  const before = project;
  if (before && !(await before.sync()) && project === before) close();
  if (!project?.history.started) drawList();
}

window.addEventListener("unlocked", () => project?.history.started && suggestions.renew());
watch("events", catchUp);
watch("projects", catchUp);
Project.load(recall("project") ?? "").then((last) => {
  if (project) return;
  open(last);
  if (location.hash === "#label") enter();
});
