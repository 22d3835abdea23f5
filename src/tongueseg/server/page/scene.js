// What the picture shows. All but the photo is drawn as shapes, which stay thin at any zoom.
/** @import { Detail, Line, View } from "./types.js" */
import { $, assign, element, pathOf, shape } from "./dom.js";
import { word } from "./words.js";

const ZONES = ["tip", "centre", "root", "left", "right"];
/** @type {Partial<Record<View, string[]>>} */
const LAYERS = { zones: ["coating", "unknown", ...ZONES], signs: ["cracks", "tooth_marks"] };

/** @param {View} view */
export const needsLayers = (view) => view in LAYERS;

/** @param {Line[]} lines */
export function drawOutline(lines) {
  for (const id of ["outline", "inside"]) assign($(id), { d: pathOf(lines) });
}

/** @param {Detail} detail @param {string} url of the photo @param {View} view */
export function drawScene(detail, url, view) {
  const [width, height] = detail.size ?? [1, 1];
  assign($("view"), { "data-view": view });
  for (const id of ["image", "ground"]) assign($(id), { width, height });
  if ($("image").getAttribute("href") !== url) assign($("image"), { href: url });
  $("image").style.display = url ? "" : "none";
  drawOutline(detail.lines ?? []);
  const names = (LAYERS[view] ?? []).filter((name) => detail.layers?.[name]);
  const linesOf = (/** @type {string} */ name) => detail.layers?.[name] ?? [];
  const size = detail.box ? detail.box[2] - detail.box[0] : 0;
  $("layers").replaceChildren(
    ...names.map((name) => shape("path", { class: name, d: pathOf(linesOf(name)) })),
    ...names.filter((name) => ZONES.includes(name) && linesOf(name).length).map((name) => label(name, linesOf(name), size)),
  );
  const keys = names.filter((name) => !ZONES.includes(name));
  $("legend").replaceChildren(...keys.map((name) => element("li", {}, element("i", { className: name }), word(`legend_${name}`))));
}

/** @param {string} zone @param {Line[]} lines @param {number} size of the tongue */
function label(zone, lines, size) {
  const [x, y] = [0, 1].map((axis) => {
    const values = lines.flat().map((point) => point[axis]);
    return (Math.min(...values) + Math.max(...values)) / 2;
  });
  const text = shape("text", { x, y, "font-size": size / 16, "stroke-width": size / 80 });
  text.textContent = word(`zone_${zone}`);
  return text;
}
