// A section's drop zone, its options, and the notes on how the files were read.
import { $, $$, button, element } from "./dom.js";
import { copiesOf, titleOf } from "./files.js";
import { openModels } from "./models.js";
import { Status, choices } from "./status.js";
import { commas, say, wellFormed } from "./words.js";

const isModel = ({ name }) => /\.bayes$/i.test(name);

export class Dropzone {
  files = [];
  #section; #form; #steps;
  #used = {}; // the options as they were last sent

  // `steps.send(files, options, job)` asks the server, and `steps.show(answer, files, options)`
  // shows what it said. `steps.clear()` comes before both.
  constructor(section, steps) {
    [this.#section, this.#form, this.#steps] = [section, $("form.files", section), steps];
    this.status = new Status($(".files ~ .status", section), this);
    const [zone, input] = [$(".drop", section), $(".drop input", section)];
    input.onchange = () => {
      this.#take([...input.files]);
      input.value = ""; // so that choosing the same file again counts as a change
    };
    this.#form.onsubmit = (event) => { event.preventDefault(); this.send(); };
    this.#form.oninput = () => this.#summarise();
    section.ondragover = () => zone.classList.add("over");
    section.ondragleave = () => zone.classList.remove("over");
    section.ondrop = (event) => { section.ondragleave(); this.#take([...event.dataTransfer.files]); };
  }

  get #fields() { return $$("[name]", this.#form); }

  #names(fields) { return commas(fields.map((field) => $("span", field.labels[0]).textContent)); }

  #summarise() {
    const set = this.#fields.filter(({ value }) => value);
    $("summary small", this.#form).textContent = set.length ? say("options_set", { names: this.#names(set) }) : "";
  }

  #set(options) {
    for (const field of this.#fields) field.value = options[field.name] ?? field.value;
    this.#summarise();
  }

  has(option) { return this.#fields.some(({ name }) => name === option); }

  answer(option, value) {
    this.#set({ [option]: value });
    this.send();
  }

  // Takes files as read already, with these options.
  hold(files, options = {}, columns = []) {
    this.#offer(columns);
    this.#form.reset();
    this.#set(this.#used = options);
    this.#name(this.files = files);
    for (const part of [".notes", ".cleared"]) $(part, this.#section).replaceChildren();
    this.status.show();
  }

  #offer(columns) { $("datalist", this.#form).replaceChildren(...columns.map((name) => new Option(name))); }

  #name(files) { $(".drop b", this.#form).textContent = titleOf(files); }

  // What was set for the last file is taken back, in the open. What was typed since stays.
  #clearUsedOptions() {
    const [used, line] = [this.#used, $(".cleared", this.#section)];
    const stale = this.#fields.filter(({ name, value }) => value && value === used[name]);
    const earlier = Object.fromEntries(stale.map(({ name, value }) => [name, value]));
    const again = button("link", () => {
      line.replaceChildren();
      this.#set(earlier);
      this.send();
    }, say("use_again"));
    line.replaceChildren(...(stale.length ? [say("cleared", { names: this.#names(stale) }), " ", again] : []));
    this.#set(Object.fromEntries(stale.map(({ name }) => [name, ""])));
    this.#used = {};
  }

  #take(dropped) {
    const files = dropped.filter((file) => !isModel(file));
    if (files.length < dropped.length) openModels(dropped.filter(isModel));
    if (!files.length) return;
    this.status.run(say("working", { name: titleOf(files) }), async () => copiesOf(files), (copies) => {
      this.#clearUsedOptions();
      this.#name(this.files = copies);
      this.send();
    });
  }

  send() {
    const { files } = this;
    if (!files.length) return this.status.show("", say("file_first"));
    const options = Object.fromEntries(this.#fields.map(({ name, value }) => [name, wellFormed(value)]));
    this.#used = options;
    $(".notes", this.#section).replaceChildren();
    this.#steps.clear?.();
    const send = (job) => this.#steps.send(files, options, job);
    return this.status.run(say("working", { name: titleOf(files) }), send, async (answer) => {
      await this.#steps.show(answer, files, options);
      this.#offer(answer.columns);
      $(".notes", this.#section).replaceChildren(...answer.messages.map((note) => this.#note(note)));
    });
  }

  #note({ message, questions }) {
    const lists = questions.filter(({ option }) => this.has(option)).map((question) => element(
      "details", "", element("summary", "", say("choose")), choices(question, (...given) => this.answer(...given)),
    ));
    return element("li", "", message, ...lists);
  }
}

// A file dropped beside a zone must not replace the page. A model may be dropped anywhere.
window.ondragover = (event) => { if (event.dataTransfer.types.includes("Files")) event.preventDefault(); };
window.ondrop = (event) => {
  window.ondragover(event);
  const models = [...event.dataTransfer.files].filter(isModel);
  if (models.length && !event.target.closest?.("section:has(.drop)")) openModels(models);
};
