// Train a model on a labelled file. The last one stays on show, whatever is dropped after it.
import { $, element } from "./dom.js";
import { Dropzone } from "./dropzone.js";
import { stemOf } from "./files.js";
import { addModel, allModels, chooseModel, saveModel, shelf } from "./models.js";
import { fetchBlob, fetchJson, upload } from "./server.js";
import { commas, percent, say, sayLabel, sayReason } from "./words.js";

function figures({ estimate, no_estimate }) {
  if (!estimate) return ["", say("no_estimate", { why: sayReason(no_estimate) })];
  const { accuracy, rows, interval, baseline, micro_f1, macro_f1 } = estimate;
  if (micro_f1 !== undefined) {
    return [micro_f1.toFixed(3), say("micro_f1", { rows, macro: macro_f1.toFixed(3), exact: percent(accuracy) })];
  }
  const [low, high] = interval.map((end) => percent(end));
  return [percent(accuracy), say("accuracy", { rows, low, high, baseline: percent(baseline) })];
}

function draw() {
  const model = allModels().findLast(({ trained }) => trained);
  $("#train .result").hidden = !model;
  if (!model) return;
  const { name, info } = model;
  const [figure, about] = figures(info);
  const missed = info.estimate?.missed.slice(0, 8).map(({ label }) => sayLabel(label));
  $("#trained").textContent = say("trained", { name, rows: info.rows, labels: info.classes.length });
  $("#accuracy").replaceChildren(
    element("span", "big", figure),
    element("small", "", about, " ", missed?.length ? say("missed", { labels: commas(missed) }) : ""),
  );
  $("#classes").replaceChildren(...info.classes.flatMap(({ label, rows, phrases }) => [
    element("h3", "", sayLabel(label), " ", element("small", "", say("rows", { n: rows }))),
    element("ul", "chips c8", ...phrases.slice(0, 12).map((phrase) => element("li", "", phrase))),
  ]));
  $("#get-model").onclick = () => saveModel(model);
  $("#try-model").onclick = () => {
    chooseModel(model.id);
    $("#text").focus();
  };
}

new Dropzone($("#train"), {
  async send(files, options, job) {
    const answer = await fetchJson("train", ...upload(files, options), job);
    return { ...answer, blob: await fetchBlob("model", { model: answer.model }, null, job) };
  },
  show: ({ model: key, info, blob }, files) => addModel({ name: stemOf(files), key, info, blob, trained: true }),
});
shelf.addEventListener("change", draw);
