// Small tools for the document.
export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

export const button = (className, onclick, ...children) =>
  Object.assign(element("button", className, ...children), { type: "button", onclick });

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(element("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Resolves to whether the user agrees.
export function confirmed(action, ...question) {
  const dialog = $("#confirm");
  $("div", dialog).replaceChildren(...question);
  $("[value=yes]", dialog).textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => { dialog.onclose = () => resolve(dialog.returnValue === "yes"); });
}
