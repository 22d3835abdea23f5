/** @import { Photo } from "../src/types.js" */
import { load } from "../src/browser.js";
import { Camera } from "./camera.js";

/** @type {Record<string, string>} */
const CAUSES = {
  needsHttps: "Browsers offer the camera only over HTTPS, or on localhost.",
  noCamera: "The camera could not be opened. Is it allowed, and free?",
};
/** @type {(selector: string) => any} */
const $ = (selector) => document.querySelector(selector);
const say = (/** @type {string} */ text) => ($("#status").textContent = text);
const complain = (/** @type {Error} */ error) => say(CAUSES[error.message] ?? error.message);
const camera = new Camera($("video"), () => say("The camera was disconnected."));
const loading = load();
loading.then(() => say("Ready."), complain);

/** @param {Photo} photo */
async function show(photo) {
  const segmenter = await loading;
  const began = performance.now();
  const { found, confidence, outline, width, height } = await segmenter.segment(photo);
  $("svg").setAttribute("viewBox", `0 0 ${width} ${height}`);
  $("polygon").setAttribute("points", outline.join(" "));
  const verdict = found ? `Tongue found, confidence ${confidence.toFixed(3)}` : "No tongue found";
  say(`${verdict}, in ${Math.round(performance.now() - began)} ms.`);
}

/** @param {Promise<unknown>} opening */
async function follow(opening) {
  $("img").hidden = true;
  await opening;
  $("#stage").classList.toggle("mirrored", camera.facesUser);
  for await (const came of camera.frames()) {
    if (came) await show($("video"));
    else say("The camera sends no picture.");
  }
}

$("#start").onclick = () => follow(camera.start(1280, 720)).catch(complain);
$("#turn").onclick = () => follow(camera.turnRound(1280, 720)).catch(complain);
$("#pick").onclick = () => $("#file").click();
$("#file").onchange = () => {
  const [file] = $("#file").files;
  if (!file) return;
  camera.stop();
  $("#stage").classList.remove("mirrored");
  $("polygon").removeAttribute("points");
  URL.revokeObjectURL($("img").src);
  Object.assign($("img"), { src: URL.createObjectURL(file), hidden: false });
  show(file).catch(complain);
};
