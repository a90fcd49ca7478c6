// Users' text reaches the page only as text nodes, and the report only in a frame without scripts.
const $ = (selector, within = document) => within.querySelector(selector);
const settings = JSON.parse($("#settings").textContent);

const say = (key, values = {}) =>
  settings.words[key].replace(/{(\w+)}/g, (_, name) => values[name].toLocaleString("en"));
const translate = (table, key) => (Object.hasOwn(table, key) ? table[key] : String(key));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const chance = (share) => percent(Math.min(Math.max(share, 0.001), 0.999));

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

async function call(path, query, body) {
  const token = $("#token")?.value.trim();
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`${path}?${given}`, { method: body ? "POST" : "GET", headers, body })
    .catch(() => Promise.reject(new Error(say("offline"))));
  if (response.ok) return response;
  const { detail = response.statusText } = await response.json().catch(() => ({}));
  throw new Error(response.status === 401 ? say("locked") : say("failed", { cause: detail }));
}

function setStatus(section, message = "", kind = "") {
  Object.assign($(".status", section), { textContent: message, className: `status ${kind}` });
}

// Returns a function that runs `ask` and shows its answer, unless a later call has overtaken it.
function latest(section, ask, show) {
  let turn = 0;
  return async () => {
    const mine = ++turn;
    try {
      const answer = await ask();
      if (mine !== turn) return;
      setStatus(section);
      $(".result", section).hidden = !answer;
      if (answer) show(answer);
    } catch (error) {
      if (mine !== turn) return;
      $(".result", section).hidden = true;
      setStatus(section, error.message, "failed");
    }
  };
}

function onDownload(button, section, get) {
  button.onclick = async () => {
    button.disabled = true;
    try {
      const [download, blob] = await get();
      const href = URL.createObjectURL(blob);
      Object.assign(element("a", ""), { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      setStatus(section, error.message, "failed");
    }
    button.disabled = false;
    button.focus();
  };
}

// Wires a section's drop zone and options. `show` gets the answer, the file and the query.
function onUpload(section, path, more, show) {
  const [form, zone, input] = ["form", ".drop", "[type=file]"].map((part) => $(part, section));
  let file;
  const send = latest(section, async () => {
    if (!file) return null;
    const sent = file;
    const query = { ...Object.fromEntries(new FormData(form)), name: file.name, ...more() };
    $("b", zone).textContent = file.name;
    $(".notes", section).replaceChildren();
    if (file.size > settings.most) throw new Error(say("too_large", { most: settings.most >> 20 }));
    setStatus(section, say("working", { name: file.name }), "busy");
    const response = await call(path, query, file).catch((error) => {
      $("details", form).open ||= error.message.includes(" --");
      throw error;
    });
    return [await response.json(), sent, query];
  }, ([answer, ...request]) => {
    $(".notes", section).replaceChildren(...answer.notes.map((note) => element("li", "", note)));
    show(answer, ...request);
  });
  const take = (files) => {
    file = files[0] ?? file;
    input.value = ""; // so that choosing the same file again counts as a change
    send();
  };
  input.onchange = () => take(input.files);
  form.onsubmit = (event) => { event.preventDefault(); send(); };
  section.ondragover = () => zone.classList.add("over");
  section.ondragleave = () => zone.classList.remove("over");
  section.ondrop = (event) => { section.ondragleave(); take(event.dataTransfer.files); };
}

// A file dropped beside a zone must not replace the page.
window.ondragover = window.ondrop = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};

// Try a text

let asked = null; // the label whose evidence the user wants, until the text or the model changes
const explain = latest($("#try"), async () => {
  const text = $("#text").value.replace(/\p{Surrogate}/gu, "\ufffd");
  if (!text.trim()) return null;
  const body = JSON.stringify({ text, label: asked });
  return (await call("explain", { model: $("#model").value }, body)).json();
}, ({ prediction, label: explained, marks, colours }) => {
  const { label, labels = [label], reason, probabilities } = prediction;
  const paint = (name) => `c${colours[name] ?? 0}`;
  const colour = reason ? "c9" : paint(explained);
  const tags = label === null
    ? [["c9", say(reason ? "no_label" : "none_applies")]]
    : labels.map((name) => [paint(name), translate(settings.labels, name)]);
  $("#verdict").replaceChildren(
    ...tags.map(([kind, name]) => element("span", `big tag ${kind}`, name)),
    element("small", "", reason ? translate(settings.reasons, reason) : ""),
  );
  const ranked = reason ? [] : Object.entries(probabilities).sort((a, b) => b[1] - a[1]);
  const shown = ranked.filter(([name], rank) => rank < 5 || labels.map(String).includes(name));
  const focused = $("#ranking :focus");
  $("#ranking").replaceChildren(...shown.flatMap(([name, share]) => {
    const fill = element("i", paint(name));
    fill.style.width = percent(share);
    const choice = element("button", "", translate(settings.labels, name));
    choice.ariaPressed = name === (asked ?? String(explained));
    choice.onclick = () => { asked = name; explain(); };
    return [choice, element("div", "bar", fill), element("b", "", chance(share))];
  }));
  if (focused) $("#ranking [aria-pressed=true]")?.focus();
  $("#explained").textContent = say("evidence_for", { label: translate(settings.labels, explained) });
  Object.assign($("#evidence"), { className: colour, hidden: Boolean(reason) });
  $("#marks").replaceChildren(
    ...marks.map(({ text, level }) => (level ? element("mark", `level${level}`, text) : text)),
  );
});
const explainAnew = () => { asked = null; explain(); };
$("#text").oninput = $("#model").onchange = explainAnew;
$("#token")?.addEventListener("change", explainAnew);

// Analyse a file

const analyse = $("#analyse");
const chosen = () => ({ model: $("#model").value, lang: settings.lang });
onUpload(analyse, "report", chosen, ({ html, rows, columns }, file, query) => {
  const { name, text, label, sheet, encoding, model, min_confidence } = query;
  const stem = name.replace(/\.\w+(\.gz)?$/, "");
  const format = /\.xls\w?$/i.test(name) ? "xlsx" : "csv";
  setStatus(analyse, say("reported", { name, rows }));
  $("iframe").srcdoc = html;
  $("#columns").replaceChildren(...columns.map((column) => new Option(column)));
  onDownload($("#get-report"), analyse, () => [`${stem}.html`, new Blob([html], { type: "text/html" })]);
  onDownload($("#get-labelled"), analyse, async () => {
    const options = { name, text, label, sheet, encoding, model, min_confidence, format };
    const response = await call("predict", options, file);
    return [`${stem}.labelled.${format}`, await response.blob()];
  });
});

// Train a model

const train = $("#train");
onUpload(train, "train", () => ({}), ({ model, info: { rows, classes, estimate, no_estimate } }) => {
  setStatus(train, say("trained", { rows, labels: classes.length }));
  const [low, high] = estimate?.interval.map(percent) ?? [];
  const missed = estimate?.missed.slice(0, 8).map(({ label }) => translate(settings.labels, label));
  const [figure, about] = !estimate
    ? ["", say(no_estimate.includes("copies") ? "too_alike" : "no_estimate")]
    : "micro_f1" in estimate
      ? [estimate.micro_f1.toFixed(3), say("micro_f1", { rows: estimate.rows, macro: estimate.macro_f1.toFixed(3), exact: percent(estimate.accuracy) })]
      : [percent(estimate.accuracy), say("accuracy", { rows: estimate.rows, low, high, baseline: percent(estimate.baseline) })];
  $("#accuracy").replaceChildren(
    element("span", "big", figure),
    element("small", "", about),
    element("small", "", missed?.length ? say("missed", { labels: missed.join(", ") }) : ""),
  );
  $("#classes").replaceChildren(...classes.flatMap(({ label, rows, phrases }) => [
    element("h3", "", translate(settings.labels, label), " ", element("small", "", say("rows", { rows }))),
    element("ul", "chips c8", ...phrases.slice(0, 12).map((phrase) => element("li", "", phrase))),
  ]));
  Object.assign($("#model").options[1], { value: model, hidden: false, disabled: false, selected: true });
  explainAnew();
  onDownload($("#get-model"), train, async () => ["model.bayes", await (await call("model", { model })).blob()]);
});
$("#try-model").onclick = () => {
  $("#model").selectedIndex = 1;
  $("#text").focus();
  explainAnew();
};
