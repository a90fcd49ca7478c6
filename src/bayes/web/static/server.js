// Requests, with progress, and with the true cause when one fails.
import { $ } from "./dom.js";
import { say, settings } from "./words.js";

// An error in words for the user. If it is `passing`, the same request may work later.
export class Failure extends Error {
  constructor(message, { code, questions = [], passing = false } = {}) {
    super(message);
    Object.assign(this, { code, questions, passing });
  }
}

function headers() {
  const token = new TextEncoder().encode($("#token")?.value.trim() ?? "");
  const locked = token.length ? { Authorization: `Bearer ${String.fromCharCode(...token)}` } : {};
  return { "Accept-Language": settings.lang, ...locked };
}

function send(url, body, { signal, progress }) {
  return new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
    request.open(body ? "POST" : "GET", url);
    for (const header of Object.entries(headers())) request.setRequestHeader(...header);
    if (progress) request.upload.onprogress = ({ loaded, total }) => progress(loaded / total);
    request.onloadend = () => resolve(request);
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

// The browser does not say why a request broke, so each suspect is tried.
async function diagnose(body) {
  const works = (attempt) => attempt.then(() => true, () => false);
  if (!(await works(new Response(body).blob()))) return new Failure(say("copy_lost"));
  const answers = await works(fetch("health", { headers: headers(), cache: "no-store" }));
  return new Failure(say(answers ? "broken_off" : "offline"), { passing: true });
}

// Resolves to the answer as a Blob. `job` has the signal that cancels, and hears of progress.
export async function fetchBlob(path, query, body, job = {}) {
  const pairs = Object.entries(query).flatMap(([name, given]) =>
    [given].flat().filter((value) => (value ?? "") !== "").map((value) => [name, value]));
  job.signal?.throwIfAborted();
  const { status, response } = await send(pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path, body, job);
  job.signal?.throwIfAborted();
  if (!status) throw await diagnose(body);
  if (status < 300) return response;
  const { message = say("refused", { status }), ...rest } =
    await new Response(response).json().catch(() => ({}));
  throw new Failure(message, { ...rest, passing: status === 401 || status >= 500 });
}

export const fetchJson = async (...request) => new Response(await fetchBlob(...request)).json();

// The query and the body that send some files, one after another.
export const upload = (files, options, first = []) => [
  { ...options, name: files.map(({ name }) => name), size: files.map(({ blob }) => blob.size) },
  new Blob([...first, ...files.map(({ blob }) => blob)]),
];

const token = $("#token");
if (token) {
  try {
    token.value = sessionStorage.token ?? "";
    token.addEventListener("input", () => { sessionStorage.token = token.value; });
  } catch { /* without storage it is typed again after a reload */ }
  token.onchange = () => window.dispatchEvent(new Event("unlocked"));
}
