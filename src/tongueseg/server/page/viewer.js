// Zooming and moving the picture, by wheel, pinch, buttons or keys, and handing strokes to a tool.
/** @import { Detail, Point, Tool } from "./types.js" */
import { $, assign, clamp, control } from "./dom.js";

const MOST_ZOOM = 60;
const svg = /** @type {SVGSVGElement} */ (/** @type {unknown} */ ($("view")));
/** @type {Map<number, PointerEvent>} */
const pointers = new Map();
/** @type {Pick<Detail, "box" | "lines">} */
let outline = {};
let [width, height] = [1, 1];
let [x, y, zoom] = [0, 0, 1];
let edgeStop = -1;
/** @type {Tool | null} */
let tool = null;
let isDrawing = false;
/** Where the pointer, or the keyboard's pen, is. @type {Point} */
let pen = [0, 0];
let onLook = () => {};

/** The photo's pixels in one of the screen's. */
export const pixelSize = () => 1 / (svg.getScreenCTM()?.a || 1);

/** @param {number} newX @param {number} newY @param {number} newZoom */
function look(newX, newY, newZoom) {
  zoom = clamp(newZoom, 1, MOST_ZOOM);
  const [across, down] = [width / zoom, height / zoom];
  x = clamp(newX, across / 2, width - across / 2);
  y = clamp(newY, down / 2, height - down / 2);
  assign(svg, { viewBox: `${x - across / 2} ${y - down / 2} ${across} ${down}` });
  svg.classList.toggle("zoomed", zoom > 1);
  onLook();
}

const fit = () => look(0, 0, 1);

/** Out of the whole picture, the first step goes towards the tongue. @param {number} factor @param {Point} [about] */
function zoomBy(factor, about) {
  const { box } = outline;
  if (!about && zoom === 1 && box) return look((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, factor);
  const kept = zoom / clamp(zoom * factor, 1, MOST_ZOOM);
  const [pivotX, pivotY] = about ?? [x, y];
  look(pivotX + (x - pivotX) * kept, pivotY + (y - pivotY) * kept, zoom * factor);
}

export function frameTongue() {
  if (!outline.box) return fit();
  const [x0, y0, x1, y1] = outline.box;
  fit();
  const room = Math.min(svg.clientWidth / (x1 - x0), svg.clientHeight / (y1 - y0)) * pixelSize();
  look((x0 + x1) / 2, (y0 + y1) / 2, room / 1.5);
}

function nextEdge() {
  const { lines: [line] = [], box } = outline;
  if (!box) return;
  edgeStop = (edgeStop + 1) % 8;
  look(...line[Math.floor((line.length * edgeStop) / 8)], (2.5 * height) / (box[3] - box[1]));
}

/** @param {Pick<Detail, "box" | "lines" | "size">} detail @param {boolean} isAnother than was shown */
export function place(detail, isAnother) {
  outline = detail;
  [width, height] = detail.size ?? [1, 1];
  control("zoom-edge").disabled = !detail.box;
  if (!isAnother) return;
  edgeStop = -1;
  fit();
}

/** @param {Tool | null} next @param {() => void} redraw called when the scale or the pen moves */
export function useTool(next, redraw) {
  tool?.cancel();
  [tool, isDrawing, pen, onLook] = [next, false, [x, y], redraw];
  svg.classList.toggle("drawing", Boolean(tool));
  redraw();
}

export const penPosition = () => pen;

/** In the API's coordinates, which count pixels' centres. @param {MouseEvent} event @returns {Point} */
function pointAt(event) {
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
  return [point.x - 0.5, point.y - 0.5];
}

/** @param {Point} point */
function movePen(point) {
  pen = point;
  if (isDrawing) tool?.move(pen);
  onLook();
}

/** @param {boolean} down */
function pressPen(down) {
  if (down === isDrawing) return;
  isDrawing = down;
  if (down) tool?.down(pen);
  else tool?.up();
}

/** With a tool, the arrows move its pen, and the picture only follows. @param {number} across @param {number} down */
function step(across, down) {
  const length = tool ? 4 * pixelSize() : height / zoom / 8;
  if (!tool) return look(x + across * length, y + down * length, zoom);
  movePen([clamp(pen[0] + across * length, 0, width - 1), clamp(pen[1] + down * length, 0, height - 1)]);
  const [reachX, reachY] = [width, height].map((side) => (0.45 * side) / zoom);
  look(clamp(x, pen[0] - reachX, pen[0] + reachX), clamp(y, pen[1] - reachY, pen[1] + reachY), zoom);
}

$("zoom-in").onclick = () => zoomBy(1.6);
$("zoom-out").onclick = () => zoomBy(1 / 1.6);
$("zoom-edge").onclick = nextEdge;
$("zoom-fit").onclick = fit;

svg.addEventListener("wheel", (event) => {
  if (zoom === 1 && event.deltaY > 0) return; // let the page scroll
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / 400), pointAt(event));
});

svg.onkeydown = (event) => {
  const far = event.shiftKey ? 6 : 1;
  /** @type {Record<string, (() => void) | null>} */
  const actions = {
    "+": () => zoomBy(1.6),
    "=": () => zoomBy(1.6),
    "-": () => zoomBy(1 / 1.6),
    0: fit,
    ArrowLeft: () => step(-far, 0),
    ArrowRight: () => step(far, 0),
    ArrowUp: () => step(0, -far),
    ArrowDown: () => step(0, far),
    " ": tool && (() => event.repeat || pressPen(!isDrawing)),
  };
  if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[event.key]?.();
};

svg.onpointerdown = (event) => {
  svg.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
  if (pointers.size > 1) {
    isDrawing = false; // a second finger makes it a pinch
    tool?.cancel();
  } else if (tool && event.button === 0) {
    movePen(pointAt(event));
    pressPen(true);
  }
};
svg.onpointerup = (event) => {
  pointers.delete(event.pointerId);
  pressPen(false);
};
svg.onpointercancel = (event) => {
  pointers.delete(event.pointerId);
  isDrawing = false;
  tool?.cancel();
};
svg.onpointermove = (event) => {
  const before = pointers.get(event.pointerId);
  if (isDrawing || !before) return movePen(pointAt(event));
  pointers.set(event.pointerId, event);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  if (other) {
    const apart = (/** @type {PointerEvent} */ from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) + 1;
    zoomBy(apart(event) / apart(before), pointAt(other));
  } else {
    const [from, to] = [before, event].map(pointAt);
    look(x + from[0] - to[0], y + from[1] - to[1], zoom);
  }
};
svg.oncontextmenu = (event) => tool && event.preventDefault(); // with a tool, the other button moves the picture
