// What is said beside the picture.
/** @import { Detail, Figures } from "./types.js" */
import { $, element } from "./dom.js";
import { explain, word } from "./words.js";

const FLAGS = [
  ...["blurred", "underexposed", "overexposed", "glare", "too_small", "cut_off"],
  ...["implausible_colour", "colour_cast", "inside_mouth", "side_view", "chart_missing"],
];
const PARTS = ["tongue", "body", "coating", "tip", "centre", "root", "left", "right"];

/** @param {Figures} figures @param {string} part */
function colourOf(figures, part) {
  const values = (/** @type {string[]} */ ...names) => names.map((name) => figures[`${part}_${name}`]);
  if (figures[`${part}_L`] === null) return ["–"];
  const swatch = element("i");
  swatch.style.background = `rgb(${values("red", "green", "blue")})`;
  return [values("L", "a", "b").map((value) => value.toFixed(1)).join(", "), swatch];
}

/** @param {Figures} figures @param {string} sign */
function gradeOf(figures, sign) {
  return figures[sign] ? `${word(`grade_${figures[sign]}`)} (${figures[`${sign}_score`].toFixed(2)})` : word("notGraded");
}

/** @param {Detail} detail @returns {[string, ...(string | Node)[]][]} */
function rowsFor({ figures, confidence, corrected }) {
  if (!figures) return [];
  return [
    ["confidence", corrected ? "–" : (confidence?.toFixed(3) ?? "–")],
    ["cracks", gradeOf(figures, "cracks")],
    ["tooth_marks", gradeOf(figures, "tooth_marks")],
    ["coatingShare", figures.coating_share === null ? "–" : `${Math.round(100 * figures.coating_share)}%`],
    ["size", `${Math.round(figures.length_px)} × ${Math.round(figures.width_px)}`],
    ["ratio", figures.length_to_width.toFixed(2)],
    ...PARTS.map((part) => /** @type {[string, ...(string | Node)[]]} */ ([part, ...colourOf(figures, part)])),
  ];
}

/** @param {Detail} detail */
export function describe(detail) {
  const { status, message, review, figures } = detail;
  const states = [word(status) + (status === "error" && message ? `: ${explain(message)}` : "")];
  if (review && review !== "excluded") states.push(word(review));
  $("name").textContent = detail.file;
  $("status").textContent = states.join(" · ");
  $("status").className = status;
  const notes = FLAGS.filter((flag) => figures?.[flag]);
  if (Number(detail.tongue_count) > 1 && !detail.corrected) notes.push("several");
  if (status === "no_tongue" && (review ?? "unreviewed") === "unreviewed") notes.push("noTongueAdvice", ...(review ? ["boxAdvice"] : []));
  $("flags").replaceChildren(...notes.map((note) => element("li", {}, word(note))));
  $("figures").replaceChildren(
    ...rowsFor(detail).flatMap(([title, ...value]) => [element("dt", {}, word(title)), element("dd", {}, ...value)]),
  );
}
