// What the browser keeps: models, files and answers. If it refuses, the page works on and warns.
import { $ } from "./dom.js";

const channel = new BroadcastChannel("bayes");
const result = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

const database = (async () => {
  const request = indexedDB.open("bayes", 1);
  request.onupgradeneeded = () => {
    for (const name of ["models", "projects", "contents"]) {
      request.result.createObjectStore(name, { keyPath: "id" });
    }
    request.result.createObjectStore("events", { autoIncrement: true }).createIndex("project", "project");
  };
  return result(request);
})();

const warn = () => { $("#unkept").hidden = false; };
database.catch(warn);

export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// Resolves to null if the browser refuses.
export const read = (store, ask) =>
  database.then((open) => result(ask(open.transaction(store).objectStore(store)))).catch(() => null);

// Makes all of a change or none, and tells the other tabs. Resolves to whether it was kept.
export async function write(stores, change) {
  try {
    const transaction = (await database).transaction(stores, "readwrite", { durability: "strict" });
    const ended = new Promise((resolve) => {
      transaction.oncomplete = transaction.onabort = ({ type }) => resolve(type === "complete");
    });
    try {
      change(...stores.map((store) => transaction.objectStore(store)));
    } catch {
      transaction.abort();
    }
    if (await ended) {
      channel.postMessage(stores);
      return true;
    }
  } catch { /* it could not even be opened */ }
  warn();
  return false;
}

// Hears of what other tabs write.
export const watch = (store, listener) =>
  channel.addEventListener("message", ({ data }) => data.includes(store) && listener());

// The browser asks before it leaves the page while `unsaved()` is true.
export const guard = (unsaved) =>
  window.addEventListener("beforeunload", (event) => { if (unsaved()) event.preventDefault(); });

// A choice to make again after a reload: this tab's own, or else the last of any tab.
export function remember(name, value) {
  try { sessionStorage[name] = localStorage[name] = value; } catch { /* then it is not */ }
}

export function recall(name) {
  try { return sessionStorage[name] ?? localStorage[name]; } catch { return undefined; }
}
