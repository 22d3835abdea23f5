// The list of photos, and the wiring between the page's parts.
import * as camera from "./camera.js";
import { $, element, save, showTrouble } from "./dom.js";
import { describe } from "./panel.js";
import { Photo, archive } from "./photo.js";
import * as viewer from "./viewer.js";
import { switchLanguage, translatePage, word } from "./words.js";

const NOTHING = { width: 1, height: 1 };
const buttons = new Map(); // by photo, in the list's order
let current = null;
let chosenView = "overlay";
let queue = Promise.resolve();

const viewOf = (photo) => (photo.state === "found" ? chosenView : "overlay");

function label(photo) {
  const state = element("span", { className: photo.state }, word(photo.state));
  buttons.get(photo)?.replaceChildren(element("b", {}, photo.file.name), state);
}

function render() {
  $("live").hidden = !camera.isLive();
  $("result").hidden = camera.isLive() || !current;
  $("empty").hidden = camera.isLive() || Boolean(current);
  $("download-all").hidden = !current;
  if (!current) return;
  describe(current);
  $("download").disabled = current.state !== "found";
  for (const button of $("views").children) {
    button.disabled = current.state !== "found";
    button.setAttribute("aria-pressed", button.dataset.view === viewOf(current));
  }
  showPicture(current, viewOf(current));
}

async function showPicture(photo, view) {
  const picture = photo.answer ? await attempt(() => photo.picture(view)) : NOTHING;
  if (photo === current && view === viewOf(photo)) viewer.show(picture ?? NOTHING);
}

async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    showTrouble(error.message);
  }
}

function select(photo) {
  if (photo !== current) {
    current?.forgetPictures();
    buttons.get(current)?.removeAttribute("aria-current");
    viewer.show(NOTHING);
  }
  current = photo;
  buttons.get(photo)?.setAttribute("aria-current", true);
  camera.stop();
  showTrouble();
  render();
  buttons.get(photo)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function add(files) {
  const photos = [...files].map((file) => new Photo(file));
  for (const photo of photos) {
    buttons.set(photo, element("button", { onclick: () => select(photo) }));
    $("photos").append(element("li", {}, buttons.get(photo)));
    label(photo);
    queue = queue.then(async () => {
      if (buttons.has(photo)) await photo.segment();
      label(photo);
      if (photo === current) render();
    });
  }
  if (photos.length) select(photos[0]);
}

$("pick").onclick = () => $("files").click();
$("files").onchange = () => {
  add($("files").files);
  $("files").value = "";
};
document.onpaste = (event) => add(event.clipboardData.files);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  add(event.dataTransfer.files);
};

for (const button of $("views").children) {
  button.onclick = () => {
    chosenView = button.dataset.view;
    render();
  };
}

$("remove").onclick = () => {
  buttons.get(current).parentNode.remove();
  buttons.delete(current);
  select(buttons.keys().next().value ?? null);
  if (!current) $("pick").focus();
};

$("download").onclick = () => {
  const [photo, view] = [current, chosenView];
  attempt(async () => save(await photo.png(view), `${photo.stem}-${view}.png`));
};

$("download-all").onclick = async ({ currentTarget: button }) => {
  button.disabled = true;
  const photos = [...buttons.keys()];
  await queue;
  const onProgress = (done) => (button.textContent = `${done} / ${photos.length}`);
  await attempt(async () => save(await archive(photos, onProgress), "tongueseg.zip"));
  button.textContent = word("downloadAll");
  button.disabled = false;
};

async function openCamera(open) {
  await open();
  render();
  $("capture").focus();
}

$("start-camera").onclick = () => openCamera(camera.start);
$("switch-camera").onclick = () => openCamera(camera.turnRound);
$("stop-camera").onclick = () => {
  select(current);
  $("start-camera").focus();
};
$("capture").onclick = async () => {
  await attempt(async () => add([await camera.capture()]));
  $("view").focus();
};

$("language").onclick = () => {
  switchLanguage();
  buttons.forEach((_, photo) => label(photo));
  render();
};

translatePage();
