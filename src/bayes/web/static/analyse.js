// Analyse a file. What is shown and what is downloaded always come from the chosen model.
import { $, $$ } from "./dom.js";
import { Dropzone } from "./dropzone.js";
import { stemOf, titleOf } from "./files.js";
import { chosenModel, modelName, shelf, withModel } from "./models.js";
import { fetchBlob, fetchJson, upload } from "./server.js";
import { Status } from "./status.js";
import { say, settings } from "./words.js";

const section = $("#analyse");
const [result, saving] = [$(".result", section), new Status($(".result .status", section))];

const zone = new Dropzone(section, {
  clear() {
    result.inert = true; // it keeps its room meanwhile, so that the page does not jump
    saving.show();
  },
  send: (files, options, job) => withModel(chosenModel(), (model) =>
    fetchJson("report", ...upload(files, { ...options, model, lang: settings.lang }), job)),
  show({ html, rows }, files, options) {
    const [used, stem] = [chosenModel(), stemOf(files)];
    const { text, label, sheet, encoding, per, min_confidence, topics } = options;
    const shared = { text, label, sheet, encoding, per, min_confidence };
    zone.status.show("", say("reported", { name: titleOf(files), n: rows, model: modelName(used) }));
    $("iframe", section).srcdoc = html;
    result.hidden = result.inert = false;
    saving.downloads($("#get-report"), () => [`${stem}.html`, new Blob([html], { type: "text/html" })]);
    for (const control of $$("[data-route]", section)) {
      const { route, format } = control.dataset;
      const [kind, own] = route === "opinions" ? [route, { topics }] : ["labelled", { lang: settings.lang }];
      saving.downloads(control, (job) => withModel(used, async (model) => [
        `${stem}.${kind}.${format}`,
        await fetchBlob(route, ...upload(files, { ...shared, ...own, model, format }), job),
      ]));
    }
  },
});

shelf.addEventListener("choice", () => zone.files.length && zone.send());
