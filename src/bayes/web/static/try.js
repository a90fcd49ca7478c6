// Try a text: its label and the evidence, as it is typed.
import { $, button, element } from "./dom.js";
import { chosenModel, shelf, withModel } from "./models.js";
import { fetchJson } from "./server.js";
import { Status } from "./status.js";
import { percent, say, sayLabel, sayReason, wellFormed } from "./words.js";

const [status, result] = [new Status($("#try .status")), $("#try .result")];
const chance = (share) => percent(Math.min(Math.max(share, 0.001), 0.999));

function show({ prediction, label: explained, marks, colours }, asked) {
  const { label, labels = [label], reason, probabilities } = prediction;
  const paint = (name) => `c${colours[name] ?? 0}`;
  const tags = label === null
    ? [["c9", say(reason ? "no_label" : "none_applies")]]
    : labels.map((name) => [paint(name), sayLabel(name)]);
  $("#verdict").replaceChildren(
    ...tags.map(([kind, name]) => element("span", `big tag ${kind}`, name)),
    element("small", "", reason ? sayReason(reason) : ""),
  );
  const ranked = reason ? [] : Object.entries(probabilities).sort((a, b) => b[1] - a[1]);
  const shown = ranked.filter(([name], rank) => rank < 5 || labels.map(String).includes(name));
  const focused = $("#ranking :focus");
  $("#ranking").replaceChildren(...shown.flatMap(([name, share]) => {
    const fill = element("i", paint(name));
    fill.style.width = percent(share);
    const choice = button("link", () => explain(name), sayLabel(name));
    choice.ariaPressed = name === (asked ?? String(explained));
    return [choice, element("div", "bar", fill), element("b", "", chance(share))];
  }));
  if (focused) $("#ranking [aria-pressed=true]")?.focus();
  $("#explained").textContent = say("evidence_for", { label: sayLabel(explained) });
  Object.assign($("#evidence"), { className: paint(explained), hidden: Boolean(reason) });
  $("#marks").replaceChildren(
    ...marks.map(({ text, level }) => (level ? element("mark", `level${level}`, text) : text)),
  );
}

// `label` is the one whose evidence the user wants.
function explain(label = null) {
  const text = wellFormed($("#text").value);
  const ask = (job) => withModel(chosenModel(), (model) =>
    fetchJson("explain", { model }, JSON.stringify({ text, label }), job));
  status.run(null, async (job) => text.trim() && ask(job).catch((error) => {
    result.hidden ||= !job.signal.aborted;
    throw error;
  }), (answer) => {
    result.hidden = !answer;
    if (answer) show(answer, label);
  });
}

$("#text").oninput = () => explain();
shelf.addEventListener("choice", () => {
  result.hidden = true;
  explain();
});
