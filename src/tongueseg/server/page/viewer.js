// Shows one picture with its outline, and zooms by wheel, pinch, buttons or keys.
import { $, drawOutline } from "./dom.js";

const MOST_ZOOM = 40;
const svg = $("view");
const pointers = new Map();
let picture = { width: 1, height: 1 };
let x, y, zoom, edgeStop;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function look(newX, newY, newZoom) {
  zoom = clamp(newZoom, 1, MOST_ZOOM);
  const width = picture.width / zoom;
  const height = picture.height / zoom;
  x = clamp(newX, width / 2, picture.width - width / 2);
  y = clamp(newY, height / 2, picture.height - height / 2);
  svg.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  svg.classList.toggle("zoomed", zoom > 1);
}

// Out of the whole picture, the first step goes towards the tongue.
function zoomBy(factor, about) {
  const box = picture.box;
  if (!about && zoom === 1 && box) return look((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, factor);
  const kept = zoom / clamp(zoom * factor, 1, MOST_ZOOM);
  const pivot = about ?? { x, y };
  look(pivot.x + (x - pivot.x) * kept, pivot.y + (y - pivot.y) * kept, zoom * factor);
}

function nextEdge() {
  const { polygon, box } = picture;
  edgeStop = (edgeStop + 1) % 8;
  const [edgeX, edgeY] = polygon[Math.floor((polygon.length * edgeStop) / 8)];
  look(edgeX, edgeY, (2.5 * picture.height) / (box[3] - box[1]));
}

const fit = () => look(0, 0, 1);
const pointAt = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());

// `next` has a url, width and height, and may have a polygon and box. The zoom stays for the same key.
export function show(next) {
  const same = next.key === picture.key && next.width === picture.width;
  picture = next;
  for (const side of ["width", "height"]) $("image").setAttribute(side, next[side]);
  if (next.url) $("image").setAttribute("href", next.url);
  $("image").style.display = next.url ? "" : "none";
  drawOutline($("outline"), next.outlined ? next.polygon : []);
  $("zoom-edge").disabled = !next.polygon;
  if (!same) {
    edgeStop = -1;
    fit();
  }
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
  const step = picture.height / zoom / 8;
  const action = {
    "+": () => zoomBy(1.6),
    "=": () => zoomBy(1.6),
    "-": () => zoomBy(1 / 1.6),
    0: fit,
    ArrowLeft: () => look(x - step, y, zoom),
    ArrowRight: () => look(x + step, y, zoom),
    ArrowUp: () => look(x, y - step, zoom),
    ArrowDown: () => look(x, y + step, zoom),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
};

svg.onpointerdown = (event) => {
  svg.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
};
svg.onpointerup = svg.onpointercancel = (event) => pointers.delete(event.pointerId);
svg.onpointermove = (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  pointers.set(event.pointerId, event);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  if (other) {
    const apart = (from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) + 1;
    zoomBy(apart(event) / apart(before), pointAt(other));
  } else {
    const [from, to] = [before, event].map(pointAt);
    look(x + from.x - to.x, y + from.y - to.y, zoom);
  }
};
