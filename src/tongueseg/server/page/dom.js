/** @import { Line } from "./types.js" */

/** @type {(id: string) => HTMLElement} */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} A button or an input. */
export const control = (id) => /** @type {HTMLInputElement} */ ($(id));
/** @type {(selector: string) => HTMLButtonElement[]} */
export const buttons = (selector) => /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll(selector)]);
/** @type {(ms: number) => Promise<void>} */
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Children that are strings stay text, whatever they hold.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {object} properties @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
export function shape(tag, attributes) {
  return assign(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

/** @param {Element} node @param {Record<string, string | number>} attributes */
export function assign(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** An SVG path. The API counts pixels' centres, and SVG their corners. @param {Line[]} lines */
export function pathOf(lines = [], end = "Z") {
  return lines.map((line) => `M${line.map(([x, y]) => `${x + 0.5},${y + 0.5}`).join(" ")}${end}`).join("");
}

/** @param {Blob} blob @param {string} name */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
