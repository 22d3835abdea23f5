import { $ } from "./dom.js";
import { word } from "./words.js";

let token = sessionStorage.getItem("token");
let login = null;

export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

function askForToken() {
  $("login").hidden = false;
  $("token").focus();
  return (login ??= new Promise((resume) => {
    $("login").onsubmit = (event) => {
      event.preventDefault();
      token = $("token").value.replace(/[^ -~]/g, "").trim();
      sessionStorage.setItem("token", token);
      $("login").reset();
      $("login").hidden = true;
      login = null;
      resume();
    };
  }));
}

// Gives JSON or a PNG blob. The file's name is not sent.
export async function post(endpoint, photo, query = {}) {
  const body = new FormData();
  body.append("photo", photo, "photo");
  for (;;) {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const address = `v1/${endpoint}?${new URLSearchParams(query)}`;
    const response = await fetch(address, { method: "POST", body, headers }).catch(() => {
      throw new Error(word("unreachable"));
    });
    if (response.ok) return query.output ? response.blob() : response.json();
    if (response.status === 401) await askForToken();
    else if (response.headers.has("Retry-After")) await pause(1000);
    else throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
  }
}
