// The page's language, and the server's limits.
import { $ } from "./dom.js";

export const settings = JSON.parse($("#settings").textContent);

export function say(key, values = {}) {
  const forms = [settings.words[key]].flat();
  const form = forms.at(values.n === 1 ? 0 : -1);
  return form.replace(/{(\w+)}/g, (_, name) => values[name].toLocaleString("en"));
}

const translate = (table, key) => (Object.hasOwn(table, key) ? table[key] : String(key));
export const sayLabel = (label) => translate(settings.labels, label);
export const sayReason = (reason) => translate(settings.reasons, reason);
export const commas = (parts) => parts.join(say("comma"));
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;

export function shorten(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most).join("")}…` : text;
}

// Half of an emoji cannot be sent as UTF-8.
export const wellFormed = (text) => text.replace(/\p{Surrogate}/gu, "\ufffd");
