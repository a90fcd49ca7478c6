// The categories as buttons. One press answers; boxes beside them gather several.
import { button, element } from "../dom.js";
import { say } from "../words.js";

const KEYS = 9;
export const key = (name) => Object.assign(element("kbd", "", name), { ariaHidden: true });

export class Picker {
  #project; #answer; #guess; #items; #main; #search;

  // `answer` gets the chosen categories. Those of `ticked` start out ticked.
  constructor(project, { guess = null, likely = [], colours, ticked = [] }, answer) {
    const { history } = project;
    [this.#project, this.#answer, this.#guess] = [project, answer, history.present(guess)];
    const counts = history.counts();
    const all = [...history.categories.keys()];
    // While every category has a key, it keeps it. Beyond that, the keys go to the likeliest.
    const order = new Set(all.length > KEYS ? [...likely.filter((id) => all.includes(id)), ...all] : all);
    this.#items = [...order].map((id) => {
      const { name } = history.categories.get(id);
      const box = Object.assign(element("input", ""), {
        type: "checkbox", checked: ticked.includes(id), ariaLabel: say("tick", { name }), onchange: () => this.#draw(),
      });
      const item = { id, name, box, key: key("") };
      item.node = element(
        "li", `c${colours?.get(id) ?? 8}${this.#guess?.includes(id) ? " suggested" : ""}`,
        button("", () => this.#press(item), item.key, element("span", "", name), element("small", "", counts.get(id) ?? "")),
        Object.assign(element("label", "", box), { title: box.ariaLabel }),
      );
      return item;
    });
    const list = element("ul", "categories", ...this.#items.map(({ node }) => node));
    this.#main = button("button main", () => this.#confirm());
    const none = button("button", () => answer([]), key("0"), say("none"));
    this.#search = Object.assign(element("input", ""), {
      type: "search", placeholder: say("find_category"), ariaLabel: say("find_category"),
      hidden: all.length <= KEYS, oninput: () => this.#draw(),
    });
    this.actions = element("p", "actions", this.#main, none);
    this.node = element("div", "picker", this.#search, list, this.actions);
    this.#draw();
  }

  get #ticked() { return this.#items.filter(({ box }) => box.checked).map(({ id }) => id); }
  get #wanted() { return this.#search.value.trim().toLowerCase(); }
  get #shown() { return this.#items.filter(({ node }) => !node.hidden); }

  #draw() {
    for (const { node, name } of this.#items) node.hidden = !name.toLowerCase().includes(this.#wanted);
    this.#shown.forEach((item, at) => { item.key.textContent = at < KEYS ? at + 1 : ""; });
    const ticked = this.#ticked;
    const labels = this.#project.named(ticked.length ? ticked : this.#guess);
    this.#main.disabled = !ticked.length && !this.#guess;
    const words = say(ticked.length ? "confirm" : this.#guess ? "accept" : "no_suggestion", { labels });
    this.#main.replaceChildren(key("↵"), element("span", "", words));
  }

  #press(item, adding = false) {
    if (!adding && !this.#ticked.length) return this.#answer([item.id]);
    item.box.checked = !item.box.checked;
    this.#draw();
  }

  #confirm() {
    if (this.#ticked.length || this.#guess) this.#answer(this.#ticked.length ? this.#ticked : this.#guess);
  }

  // Returns whether the key was one of its own. Digits go by their place, whatever Shift types.
  key({ key, code, shiftKey, target }) {
    if (target === this.#search) {
      const exact = this.#items.find(({ name }) => name.toLowerCase() === this.#wanted);
      const first = key === "Enter" && (exact ?? this.#shown[0]);
      if (!first) return false;
      if (!this.#search.value) this.#confirm();
      else this.#press(first, shiftKey);
      this.#search.value = "";
      this.#draw();
      return true;
    }
    const digit = /^Digit(\d)$/.exec(code)?.[1] ?? /^\d$/.exec(key)?.[0];
    if (digit === "0") this.#answer([]);
    else if (this.#shown[digit - 1]) this.#press(this.#shown[digit - 1], shiftKey);
    else if (key === "Enter" && !target.closest("button, a, summary")) this.#confirm();
    else if (key === "/" && !this.#search.hidden) this.#search.focus();
    else return false;
    return true;
  }
}
