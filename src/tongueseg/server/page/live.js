// The live view. One frame is with the server at a time, so frames are dropped and never queue.
/** @import { Incoming, Line } from "./types.js" */
import { parsed, upload } from "./api.js";
import { Camera } from "./camera.js";
import { $, assign, clamp, control, pathOf, pause } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { explain } from "./words.js";

const LIVE_SIDE = 800;
const SURROUNDINGS = 1; // of the tongue's box, on each side
const PATIENCE_MS = 3000;
const video = /** @type {HTMLVideoElement} */ ($("video"));
const camera = new Camera(video, () => {
  notify("action", "cameraLost");
  closeLive();
});
let listener = { onCapture: (/** @type {Incoming} */ _photo) => {}, onToggle: () => {} };

export const isLive = () => !$("live").hidden;

/** @param {typeof listener} own */
export function listenToLive(own) {
  listener = own;
}

export function closeLive() {
  if (!isLive()) return;
  camera.stop();
  $("live").hidden = true;
  listener.onToggle();
}

/** @param {string[]} hints @param {Line[]} lines */
function show(hints, lines = []) {
  const text = hints.map(explain).join(" · ");
  if ($("hint").textContent !== text) $("hint").textContent = text;
  $("hint").className = hints[0] === "ready" ? "ready" : "";
  assign($("live-outline"), { d: pathOf(lines) });
}

/**
 * Once the tongue is found, only its surroundings are sent, at the camera's own resolution: a
 * reduced frame would be called blurred and too small where the capture is neither.
 */
async function follow() {
  /** @type {number[] | null} */
  let near = null;
  for await (const came of camera.frames()) {
    const { videoWidth: width, videoHeight: height } = video;
    /** @type {number[]} */
    const part = near ?? [0, 0, width, height];
    try {
      if (!came) throw new Error("cameraStalled");
      const frame = await camera.grab(part, LIVE_SIDE, 0.95);
      const answer = await parsed(await upload("segment", frame, { hints: true }, PATIENCE_MS));
      const scale = (part[2] - part[0]) / answer.width;
      /** @type {(value: number, index: number) => number} */
      const inFrame = (value, index) => part[index % 2] + value * scale;
      assign($("live-view"), { viewBox: `0 0 ${width} ${height}` });
      const lines = answer.polygons.map((/** @type {Line} */ line) => line.map((point) => point.map(inFrame)));
      if (!answer.found) show(["showTongue"]);
      else if (near || scale === 1) show(answer.hints.length ? answer.hints : ["ready"], lines);
      else show([], lines);
      near = answer.found ? surroundings(answer.box.map(inFrame), width, height) : null;
    } catch (error) {
      show([/** @type {Error} */ (error).message]);
      near = null;
      await pause(500);
    }
  }
}

/** @param {number[]} box @param {number} width @param {number} height */
function surroundings([x0, y0, x1, y1], width, height) {
  const reach = SURROUNDINGS * Math.max(x1 - x0, y1 - y0);
  const grown = [x0 - reach, y0 - reach, x1 + reach, y1 + reach];
  return grown.map((value, index) => clamp(Math.round(value), 0, index % 2 ? height : width));
}

/** @param {() => Promise<unknown>} open */
async function openLive(open) {
  notify("action");
  show([]);
  $("live").hidden = false;
  listener.onToggle();
  $("capture").focus();
  if (!(await attempt(() => open().then(() => true)))) return closeLive();
  $("picture").classList.toggle("mirrored", camera.facesUser);
  follow();
}

/** ISO 8601 by this device's clock, as cameras write it. */
function localTime() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

$("start-camera").onclick = () => openLive(() => camera.start());
$("switch-camera").onclick = () => openLive(() => camera.turnRound());
$("stop-camera").onclick = () => {
  closeLive();
  $("start-camera").focus();
};
$("capture").onclick = async () => {
  control("capture").disabled = true;
  const still = await attempt(() => camera.capture());
  control("capture").disabled = false;
  if (!still) return;
  const captured = localTime();
  const name = `capture-${captured.replace(/\D/g, "-")}.${still.type === "image/png" ? "png" : "jpg"}`;
  listener.onCapture({ file: new File([still], name, { type: still.type }), name, captured });
};
