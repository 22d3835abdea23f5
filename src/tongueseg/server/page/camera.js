// The live view. One frame is with the server at a time, so frames are dropped and never queue.
import { pause, post } from "./api.js";
import { $, drawOutline, showTrouble } from "./dom.js";
import { word } from "./words.js";

const LIVE_SIDE = 720;
const video = $("video");
let stream = null;
let facingMode = "user";
let opening = 0;

export const isLive = () => stream !== null;

function frame(longestSide, quality) {
  const scale = Math.min(longestSide / Math.max(video.videoWidth, video.videoHeight), 1);
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(video.videoWidth * scale);
  canvas.height = Math.round(video.videoHeight * scale);
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
}

function showHint(text, ready = false) {
  if ($("hint").textContent !== text) $("hint").textContent = text;
  $("hint").className = ready ? "ready" : "";
}

async function follow(own) {
  while (stream === own) {
    await new Promise((resume) => video.requestVideoFrameCallback(resume));
    try {
      const answer = await post("segment", await frame(LIVE_SIDE, 0.85), { hints: true });
      if (stream !== own) return;
      $("live-view").setAttribute("viewBox", `0 0 ${answer.width} ${answer.height}`);
      drawOutline($("live-outline"), answer.polygons[0]);
      const hints = answer.found ? answer.hints : ["showTongue"];
      showHint((hints.length ? hints : ["ready"]).map(word).join(" · "), !hints.length);
    } catch (error) {
      drawOutline($("live-outline"));
      showHint(error.message);
      await pause(1000);
    }
  }
}

export async function start() {
  stop();
  if (!navigator.mediaDevices) return showTrouble(word("needsHttps"));
  const attempt = opening;
  try {
    const opened = await navigator.mediaDevices.getUserMedia({ video: { facingMode, width: 3840, height: 2160, resizeMode: "none" } });
    if (attempt !== opening) return opened.getTracks().forEach((track) => track.stop());
    video.srcObject = stream = opened;
    await video.play();
  } catch {
    stop();
    return showTrouble(word("noCamera"));
  }
  showTrouble();
  // Only the preview is a mirror; what is captured is not.
  $("picture").classList.toggle("mirrored", stream.getVideoTracks()[0].getSettings().facingMode !== "environment");
  follow(stream);
}

export function stop() {
  opening++;
  stream?.getTracks().forEach((track) => track.stop());
  video.srcObject = stream = null;
  drawOutline($("live-outline"));
  showHint("");
}

export function turnRound() {
  facingMode = facingMode === "user" ? "environment" : "user";
  return start();
}

// The sensor's own still where the browser offers it, else the whole video frame.
export async function capture() {
  const wholeFrame = frame(Infinity, 0.95);
  const still = await (window.ImageCapture
    ? new ImageCapture(stream.getVideoTracks()[0]).takePhoto().catch(() => wholeFrame)
    : wholeFrame);
  const time = new Date().toLocaleString("sv").replace(/\D/g, "-");
  return new File([still], `capture-${time}.${still.type === "image/png" ? "png" : "jpg"}`, { type: still.type });
}
