// The tools that correct an outline. Each shows its stroke, and then asks for a change.
/** @import { Line, Point, Tool } from "./types.js" */
import { $, assign, control, pathOf, shape } from "./dom.js";
import { drawOutline } from "./scene.js";
import { penPosition, pixelSize } from "./viewer.js";

/** @typedef {{lines: () => Line[], change: (change: object) => Promise<unknown>}} Canvas */

const HANDLES = 14;
const NEAR = 22; // pixels of the screen

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const brushRadius = () => Number(control("brush-size").value) * pixelSize();

/** @param {Line} line @param {number} width in the photo's pixels; 0 for a thin line */
function sketch(line = [], width = 0) {
  assign($("sketch"), { d: line.length ? pathOf([[line[0], ...line]], "") : "", class: width ? "brush" : "" });
  $("sketch").style.strokeWidth = width ? String(width) : "";
}

/**
 * A tool that gathers one stroke.
 * @param {(stroke: Line) => void} preview @param {(stroke: Line) => unknown} finish @returns {Tool}
 */
function stroking(preview, finish) {
  /** @type {Line} */
  let stroke = [];
  return {
    down: (point) => preview((stroke = [point])),
    move: (point) => preview((stroke = [...stroke, point])),
    up: async () => {
      const finished = stroke;
      await finish(finished);
      if (stroke === finished) sketch();
    },
    cancel: () => sketch(),
  };
}

/** @type {(stroke: Line) => [Point, Point]} */
const ends = (stroke) => [stroke[0], stroke[stroke.length - 1]];
/** @type {(stroke: Line) => boolean} */
const isDrag = (stroke) => distance(...ends(stroke)) > (NEAR / 2) * pixelSize();

/** @param {Canvas} canvas */
function brush({ change }) {
  return stroking(
    (stroke) => sketch(stroke, 2 * brushRadius()),
    (stroke) => change({ action: "brush", lines: [stroke], radius: brushRadius() }),
  );
}

/** @param {Canvas} canvas */
function box({ change }) {
  const preview = (/** @type {Line} */ stroke) => {
    const [from, to] = ends(stroke);
    sketch([from, [to[0], from[1]], to, [from[0], to[1]], from]);
  };
  return stroking(preview, (stroke) => isDrag(stroke) && change({ action: "box", lines: [ends(stroke)] }));
}

/** From the root to the tip. @param {Canvas} canvas */
function angle({ change }) {
  const finish = (/** @type {Line} */ stroke) => {
    const [root, tip] = ends(stroke);
    const degrees = (Math.atan2(root[0] - tip[0], tip[1] - root[1]) * 180) / Math.PI;
    return isDrag(stroke) && change({ action: "angle", angle: Math.round(degrees) });
  };
  return stroking((stroke) => sketch(ends(stroke)), finish);
}

/** Clicks and strokes add up, until they come back to where they began. @param {Canvas} canvas @returns {Tool} */
function draw({ change }) {
  /** @type {Line} */
  let line = [];
  const add = (/** @type {Point} */ point) => sketch((line = [...line, point]));
  return {
    down: add,
    move: add,
    up: async () => {
      const isNear = (/** @type {Point} */ point) => distance(point, line[0]) < NEAR * pixelSize();
      if (line.length < 4 || !isNear(line[line.length - 1]) || line.every(isNear)) return;
      const lines = [line];
      line = [];
      await change({ action: "draw", lines });
      sketch(line);
    },
    cancel: () => sketch((line = [])),
  };
}

/** The same outline, with a point on each of its pixels. @param {Line} corners */
function everyPixel(corners) {
  return corners.flatMap(([x, y], index) => {
    const [nextX, nextY] = corners[(index + 1) % corners.length];
    const length = Math.max(Math.abs(nextX - x), Math.abs(nextY - y), 1);
    return Array.from({ length }, (_, n) => /** @type {Point} */ ([x + ((nextX - x) * n) / length, y + ((nextY - y) * n) / length]));
  });
}

/** @type {(line: Line) => number[]} */
const handlesOn = (line) => Array.from({ length: line.length ? HANDLES : 0 }, (_, n) => Math.floor((n * line.length) / HANDLES));

/** A handle takes the outline along, as far as the handles beside it. @param {Canvas} canvas @returns {Tool} */
function handles({ lines, change }) {
  /** @type {{line: Line, index: number, from: Point, moved?: Line[]} | null} */
  let held = null;
  return {
    down: (from) => {
      const line = everyPixel(lines()[0] ?? []);
      const [index] = handlesOn(line).sort((a, b) => distance(line[a], from) - distance(line[b], from));
      held = line.length ? { line, index, from } : null;
    },
    move: ([toX, toY]) => {
      if (!held) return;
      const { line, index, from } = held;
      const moved = line.map(([x, y], n) => {
        const apart = Math.min(Math.abs(n - index), line.length - Math.abs(n - index)) / (line.length / HANDLES);
        const pull = apart < 1 ? (1 + Math.cos(Math.PI * apart)) / 2 : 0;
        return /** @type {Point} */ ([x + pull * (toX - from[0]), y + pull * (toY - from[1])]);
      });
      drawOutline((held.moved = [moved, ...lines().slice(1)]));
    },
    up: () => {
      if (held?.moved) change({ action: "draw", lines: held.moved });
      held = null;
    },
    cancel: () => {
      held = null;
      drawOutline(lines());
    },
  };
}

/** @type {Record<string, (canvas: Canvas) => Tool>} */
export const TOOLS = { brush, handles, box, draw, angle };

/** The pen and the handles, which keep their size on the screen. @param {string} tool @param {Line[]} lines */
export function drawGuides(tool, lines) {
  const circle = (/** @type {Point} */ [x, y], /** @type {number} */ r, /** @type {string} */ kind) =>
    shape("circle", { cx: x + 0.5, cy: y + 0.5, r, class: kind });
  const line = tool === "handles" ? everyPixel(lines[0] ?? []) : [];
  const pen = tool in TOOLS ? [circle(penPosition(), tool === "brush" ? brushRadius() : 3 * pixelSize(), "pen")] : [];
  $("guides").replaceChildren(...handlesOn(line).map((n) => circle(line[n], 6 * pixelSize(), "handle")), ...pen);
}
