// Messages that stay in sight, wherever the page is scrolled to.
import { $, element } from "./dom.js";
import { explain } from "./words.js";

/** @type {Map<string, string>} */
const notices = new Map();

/** Each source has one message at a time: a word's key, or the server's own text. @param {string} source */
export function notify(source, message = "") {
  if ((notices.get(source) ?? "") === message) return;
  notices.set(source, message);
  showNotices();
}

export function showNotices() {
  const texts = new Set([...notices.values()].filter(Boolean).map(explain));
  $("trouble").replaceChildren(...[...texts].map((text) => element("span", {}, text)));
  $("trouble").hidden = texts.size === 0;
}

/** Gives undefined if it fails, and says why. @template T @param {() => Promise<T>} action */
export async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    notify("action", /** @type {Error} */ (error).message);
  }
}

$("trouble").onclick = () => notify("action");
