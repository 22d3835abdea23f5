// One of the user's photos, and what the server said of it.
import { post } from "./api.js";
import { zip } from "./zip.js";

export class Photo {
  state = "waiting"; // then "found", "none" or "failed"
  #asked = new Map();

  constructor(file) {
    this.file = file;
    this.stem = file.name.replace(/\.[^.]*$/, "").replace(/[\\/:*?"<>|\x00-\x1f]/g, "_") || "photo";
  }

  async segment() {
    try {
      this.answer = await post("segment", this.file);
      this.state = this.answer.found ? "found" : "none";
      if (this.answer.found) this.figures = (await post("measure", this.file)).measurements;
    } catch (error) {
      this.error = error.message;
      if (!this.answer) this.state = "failed";
    }
  }

  png(output) {
    return post(output === "zones" ? "measure" : "segment", this.file, { output });
  }

  // Kept only while the photo is on show.
  picture(view) {
    if (!this.#asked.has(view)) this.#asked.set(view, this.#load(view));
    return this.#asked.get(view);
  }

  forgetPictures() {
    for (const asked of this.#asked.values()) asked.then(({ url }) => URL.revokeObjectURL(url), () => {});
    this.#asked.clear();
  }

  async #load(view) {
    const { box, polygons, width, height } = this.answer;
    const placed = view === "zones" ? { key: view } : { key: this, box, polygon: polygons[0] };
    // Browsers turn a JPEG as the server does; other formats they may show otherwise, or not at all.
    if (view === "overlay" && this.file.type === "image/jpeg") {
      const own = await decoded(this.file).catch(() => ({}));
      if (own.width === width && own.height === height) return { ...own, ...placed, outlined: true };
    }
    return { ...(await decoded(await this.png(view))), ...placed };
  }
}

async function decoded(blob) {
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  await image.decode();
  return { url: image.src, width: image.naturalWidth, height: image.naturalHeight };
}

export async function archive(photos, onProgress) {
  const files = [];
  const results = [];
  const taken = new Set();
  for (const photo of photos) {
    let name = photo.stem;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${photo.stem}~${number}`;
    taken.add(name.toLowerCase());
    const mask = photo.state === "found" ? `masks/${name}.png` : null;
    if (mask) files.push([mask, await photo.png("mask")], [`cutouts/${name}.png`, await photo.png("cutout")]);
    results.push({ file: photo.file.name, mask, error: photo.error, ...photo.answer, measurements: photo.figures });
    onProgress(results.length);
  }
  return zip([...files, ["results.json", new Blob([JSON.stringify(results)])]]);
}
