// Requests to the server. While it is away they wait for it, and say so.
import { $, control, pause } from "./dom.js";
import { notify } from "./notices.js";

const SLOW_MS = 8000;
const PATIENCE_MS = 70_000; // a little over the server's own limit for an upload
const RETRY_MS = 1000;
let token = sessionStorage.getItem("token");
/** @type {Promise<void> | null} */
let login = null;

function askForToken() {
  $("wrong-token").hidden = !token;
  $("login").hidden = false;
  $("token").focus();
  return (login ??= new Promise((resume) => {
    $("login").onsubmit = (event) => {
      event.preventDefault();
      token = control("token").value.replace(/[^ -~]/g, "?").trim();
      sessionStorage.setItem("token", token);
      control("token").value = "";
      $("login").hidden = true;
      login = null;
      resume();
    };
  }));
}

/**
 * The answer's body. With `patience`, in milliseconds, it fails where it would have tried again.
 * @param {string} address @param {{body?: BodyInit, patience?: number}} options
 */
export async function request(address, { body, patience } = {}) {
  for (;;) {
    const slow = setTimeout(() => notify("server", "unreachable"), SLOW_MS);
    const sent = token;
    let response, content;
    try {
      response = await fetch(address, {
        method: body ? "POST" : "GET",
        body,
        headers: sent ? { Authorization: `Bearer ${sent}` } : {},
        signal: AbortSignal.timeout(patience ?? PATIENCE_MS),
      });
      content = await response.blob();
    } catch {
      if (patience) throw new Error("noAnswer");
      notify("server", "unreachable");
      await pause(RETRY_MS);
      continue;
    } finally {
      clearTimeout(slow);
    }
    notify("server");
    if (response.ok) return content;
    if (response.status === 401) await (sent === token && askForToken());
    else if (response.headers.has("Retry-After")) await pause(RETRY_MS);
    else throw new Error(await parsed(content).then((refusal) => String(refusal.detail), () => response.statusText));
  }
}

/** @param {Blob} content */
export const parsed = async (content) => JSON.parse(await content.text());

/** @param {string} address @param {object} [body] */
export const json = async (address, body) => parsed(await request(address, { body: body && JSON.stringify(body) }));

/**
 * The file's name is sent only if `query` has it.
 * @param {string} endpoint @param {Blob} photo @param {Record<string, any>} query @param {number} [patience]
 */
export async function upload(endpoint, photo, query = {}, patience) {
  const body = new FormData();
  body.append("photo", photo, "photo");
  return request(`v1/${endpoint}?${new URLSearchParams(query)}`, { body, patience });
}
