// Taking the results of `tongueseg serve` away: one view, one photo, or everything in a ZIP file.
/** @import { Photo, TabStudy } from "./tab-study.js" */
/** @import { View } from "./types.js" */
import { $, control, save } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { word } from "./words.js";
import { zip } from "./zip.js";

const FIRST_COLUMNS = ["file", "captured", "status", "message", "mask", "confidence"];

/** With "./" in front, a spreadsheet sees text and not a formula. @param {unknown} value */
function cell(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^[=+\-@\s＝＋－＠]/, "./$&").replaceAll('"', '""')}"`;
}

/** Excel reads UTF-8 only after a byte-order mark. @param {Record<string, unknown>[]} rows */
function table(rows) {
  const columns = [...new Set([...FIRST_COLUMNS, ...rows.flatMap(Object.keys)])];
  const lines = [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))];
  return new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)]);
}

/** @param {TabStudy} study @param {Photo[]} photos @param {(done: number) => void} onProgress */
async function archive(study, photos, onProgress) {
  /** @type {[string, Blob][]} */
  const files = [];
  const rows = [];
  const results = [];
  for (const photo of photos) {
    const { file, captured, status, message, stem, figures } = photo;
    const mask = photo.box ? `masks/${stem}.png` : null;
    if (mask) files.push([mask, await study.png(photo, "mask")], [`cutouts/${stem}.png`, await study.png(photo, "cutout")]);
    if (captured) files.push([`photos/${file}`, await photo.content]); // it exists nowhere else
    rows.push({ file, captured, status, message, mask, confidence: mask && photo.confidence, ...figures });
    results.push({ file, mask, error: message, ...photo.answer, measurements: figures });
    onProgress(rows.length);
  }
  return zip([["measurements.csv", table(rows)], ["results.json", new Blob([JSON.stringify(results)])], ...files]);
}

/** @param {TabStudy} study @param {() => [Photo, View]} shown */
export function offerDownloads(study, shown) {
  /** @type {(id: string, action: () => Promise<void>) => void} */
  const offer = (id, action) => {
    $(id).onclick = async () => {
      notify("action");
      control(id).disabled = true;
      await attempt(action);
      control(id).disabled = false;
      $(id).textContent = word(String($(id).dataset.word));
    };
  };
  offer("download", async () => {
    const [photo, view] = shown();
    save(await study.png(photo, view), `${photo.stem}-${view}.png`);
  });
  offer("download-photo", async () => {
    const [photo] = shown();
    save(await photo.content, photo.file);
  });
  offer("download-all", async () => {
    const photos = [...study.cards];
    await study.queue;
    const onProgress = (/** @type {number} */ done) => ($("download-all").textContent = `${done} / ${photos.length}`);
    save(await archive(study, photos, onProgress), "tongueseg.zip");
    for (const photo of photos) photo.saved = true;
  });
}
