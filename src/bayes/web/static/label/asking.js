// The view that shows one text after another.
import { $, button } from "../dom.js";
import { say } from "../words.js";
import { Picker, key } from "./picker.js";

const [card, place] = [$("#asked"), $("#answering")];
let shown = {}; // the turn on show, its categories and its picker

export function draw(project, suggestions) {
  const { history } = project;
  const turn = suggestions.current();
  const categories = JSON.stringify([...history.categories.values()]);
  const same = turn && turn.text === shown.turn?.text;
  if (same && categories === shown.categories && project === shown.project) return; // with its ticks
  const focused = $("#view-ask").contains(document.activeElement);
  card.className = turn ? "" : "empty";
  card.textContent = turn?.text ?? say(turn === null ? "all_answered" : "thinking");
  card.scrollTop = 0;
  const answer = (labels) => project.add({ kind: "answer", text: turn.text, labels, turn });
  const picker = turn && new Picker(project, { ...turn, colours: suggestions.facts?.colours }, answer);
  picker?.actions.append(button("button", () => answer(null), key("S"), say("skip")));
  place.replaceChildren(picker?.node ?? "");
  shown = { project, turn, categories, picker, answer };
  if (!focused) return;
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

export const focus = () => card.focus({ preventScroll: true });

export function onKey(event, typing) {
  if (!shown.picker) return false;
  if (typing) return place.contains(event.target) && shown.picker.key(event);
  if (event.key.toLowerCase() !== "s") return shown.picker.key(event);
  shown.answer(null);
  return true;
}
