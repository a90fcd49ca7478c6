// How far the work is, how good the model is, and what an undo would take back.
import { $ } from "../dom.js";
import { percent, say, shorten } from "../words.js";

function lastAction(project) {
  const { last, formerNames } = project.history;
  if (!last) return "";
  if (last.text) return say("last_answer", { text: shorten(last.text, 24), labels: project.named(last.labels) });
  const name = formerNames.get(last.id);
  return last.kind === "merge" ? say("last_merge", { name, labels: project.named([last.id]) }) : say("last_category_change", { name });
}

export function draw(project, { facts, error }) {
  const { accuracy, levelled_off, multi_label } = facts ?? {};
  const { given, answers, last } = project.history;
  const skipped = answers.size - given.length;
  $("#answered").textContent = given.length.toLocaleString("en");
  $("#answered-of").textContent = `${say("answered_of", { n: project.distinct })} ${skipped ? say("skipped_count", { n: skipped }) : ""}`;
  $("#measured").textContent = accuracy ? percent(accuracy.share, 0) : "–";
  $("#interval").hidden = !accuracy;
  if (accuracy) {
    const { low, high, share, texts } = accuracy;
    for (const [name, value] of Object.entries({ low, high, share })) $("#interval").style.setProperty(`--${name}`, percent(value));
    const about = say("measured_on", { low: percent(low, 0), high: percent(high, 0), n: texts });
    $("#measured-on").textContent = `${about} ${accuracy.skipped ? say("skips_widen") : ""}`;
  } else {
    $("#measured-on").textContent = say("not_measured");
  }
  $("#levelled").hidden = !levelled_off;
  const several = multi_label || given.some(([, labels]) => labels[1] && project.history.present(labels)[1]);
  $("#model-kind").textContent = facts && several ? say(multi_label ? "gives_several" : "gives_one") : "";
  $("#undo").ariaDisabled = !last;
  $("#last").textContent = lastAction(project);
  const trouble = error ? say("no_suggestions", { cause: error.message }) : "";
  if ($("#trouble").textContent !== trouble) $("#trouble").textContent = trouble;
}
