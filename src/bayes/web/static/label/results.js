// The view that gives the labelled file, the report and the model, from the answers so far.
import { $, $$ } from "../dom.js";
import { stemOf } from "../files.js";
import { addModel } from "../models.js";
import { fetchBlob, fetchJson, upload } from "../server.js";
import { Status } from "../status.js";
import { say, settings } from "../words.js";

const view = $("#view-results");
const [form, report] = [$("#report-options"), $("#taught-report")];
const status = new Status($(".status", view), {
  has: (option) => option in form.elements,
  answer(option, value) {
    form.elements[option].value = value;
    form.requestSubmit();
  },
});
let project, history;

const told = () => JSON.stringify({ lesson: project.lesson().lesson });
const getModel = (job) => fetchBlob("teach/model", {}, told(), job);

function withFiles(own) {
  const lesson = new Blob([told()]);
  return upload(project.files, { ...project.options, ...own, lesson: lesson.size, lang: settings.lang }, [lesson]);
}

// What was made from other answers goes.
export function draw(open) {
  if (open.history === history) return;
  if (open !== project) form.reset();
  [project, history] = [open, open.history];
  report.hidden = true;
  if (!status.busy) status.show();
}

for (const control of $$("[data-format]", view)) {
  const { format } = control.dataset;
  status.downloads(control, async (job) =>
    [`${stemOf(project.files)}.labelled.${format}`, await fetchBlob("teach/file", ...withFiles({ format }), job)]);
}

status.downloads($("#taught-model"), async (job) => [`${stemOf(project.files)}.bayes`, await getModel(job)]);

$("#use-taught").onclick = () => status.run(say("preparing"), getModel, async (blob) => {
  const { name } = await addModel({ name: stemOf(project.files), blob, project: project.id });
  status.show("", say("now_using", { name }));
});

form.onsubmit = (event) => {
  event.preventDefault();
  const request = withFiles(Object.fromEntries(new FormData(form)));
  report.hidden = true;
  status.run(say("preparing"), (job) => fetchJson("teach/report", ...request, job), ({ html }) => {
    $("iframe", report).srcdoc = html;
    report.hidden = false;
    report.scrollIntoView({ block: "nearest" });
    status.downloads($("button", report), () => [`${stemOf(project.files)}.html`, new Blob([html], { type: "text/html" })]);
  });
};
