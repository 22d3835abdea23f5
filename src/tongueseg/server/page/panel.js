// What is said beside the picture.
import { $, element } from "./dom.js";
import { word } from "./words.js";

const FLAGS = ["blurred", "underexposed", "overexposed", "glare", "too_small", "cut_off", "implausible_colour"];
const PARTS = ["tongue", "body", "coating", "tip", "centre", "root", "left", "right"];

function colourOf(figures, part) {
  const values = (...names) => names.map((name) => figures[`${part}_${name}`]);
  if (figures[`${part}_L`] === null) return ["–"];
  const swatch = element("i");
  swatch.style.background = `rgb(${values("red", "green", "blue")})`;
  return [values("L", "a", "b").map((value) => value.toFixed(1)).join(", "), swatch];
}

function rowsFor({ answer, figures }) {
  if (!figures) return [];
  return [
    ["confidence", answer.confidence.toFixed(3)],
    ["size", `${Math.round(figures.length_px)} × ${Math.round(figures.width_px)}`],
    ["ratio", figures.length_to_width.toFixed(2)],
    ["coatingShare", `${Math.round(100 * figures.coating_share)}%`],
    ...PARTS.map((part) => [part, ...colourOf(figures, part)]),
  ];
}

export function describe(photo) {
  $("name").textContent = photo.file.name;
  $("status").textContent = word(photo.state) + (photo.error ? `: ${photo.error}` : "");
  $("status").className = photo.state;
  const notes = FLAGS.filter((flag) => photo.figures?.[flag]);
  if (photo.answer?.tongue_count > 1) notes.push("several");
  $("flags").replaceChildren(...notes.map((note) => element("li", {}, word(note))));
  $("figures").replaceChildren(
    ...rowsFor(photo).flatMap(([title, ...value]) => [element("dt", {}, word(title)), element("dd", {}, ...value)]),
  );
}
