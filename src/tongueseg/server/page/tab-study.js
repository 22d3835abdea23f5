// The photos of `tongueseg serve`, which live in this tab alone.
/** @import { Card, Detail, Incoming, Study, View } from "./types.js" */
import { parsed, upload } from "./api.js";
import { contentOf } from "./intake.js";

/** @typedef {Detail & {content: Promise<Blob>, stem: string, captured?: string, answer?: any, saved?: boolean}} Photo */

/** @implements {Study} */
export class TabStudy {
  /** @type {Photo[]} */
  cards = [];
  /** Settles when every photo has had its turn. @type {Promise<unknown>} */
  queue = Promise.resolve();
  /** @type {Promise<unknown>} */
  #reading = Promise.resolve();
  #stems = new Set();

  /** @param {(card: Card) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
  }

  /** @param {Incoming} incoming */
  add({ file, name, captured }) {
    const [, first, suffix = ""] = name.replace(/[\\:*?"<>|\p{Cc}]/gu, "_").match(/^(.*?)(\.[^./]*)?$/) ?? [];
    let stem = first || "photo";
    for (let number = 2; this.#stems.has(stem.toLowerCase()); number++) stem = `${first}~${number}`;
    this.#stems.add(stem.toLowerCase());
    const content = this.#reading.then(() => contentOf(file));
    this.#reading = content.catch(() => {});
    // Only a photo whose very name is taken is shown under another.
    const shown = this.cards.some((card) => card.file === name) ? stem + suffix : name;
    /** @type {Photo} */
    const photo = { file: shown, status: "waiting", stem, content, captured };
    this.cards.push(photo);
    this.queue = this.queue.then(() => (this.cards.includes(photo) ? this.#measure(photo) : undefined));
    return photo;
  }

  /** @param {Card} card */
  remove(card) {
    this.cards = this.cards.filter((other) => other !== card);
  }

  /** @param {Card} card */
  async detail(card) {
    return /** @type {Photo} */ (card);
  }

  /** Browsers turn a JPEG as the server does; other formats they may show otherwise. @param {Card} card */
  async picture(card) {
    const content = await /** @type {Photo} */ (card).content;
    const [first, second] = new Uint8Array(await content.slice(0, 2).arrayBuffer());
    return first === 0xff && second === 0xd8 ? content : upload("upright", content);
  }

  /** @param {Photo} photo @param {View} output */
  async png(photo, output) {
    return upload(output === "zones" || output === "signs" ? "measure" : "segment", await photo.content, { output });
  }

  hasUnsaved() {
    return this.cards.some((photo) => !photo.saved && photo.status !== "error");
  }

  /** @param {Photo} photo */
  async #measure(photo) {
    try {
      const content = await photo.content;
      const answer = (photo.answer = await parsed(await upload("segment", content)));
      const { box, confidence, tongue_count } = answer;
      Object.assign(photo, { box, confidence, tongue_count, size: [answer.width, answer.height], lines: answer.polygons });
      if (answer.found) {
        const { measurements, layers } = await parsed(await upload("measure", content, { layers: true }));
        Object.assign(photo, { figures: measurements, layers });
      }
      photo.status = answer.found ? "ok" : "no_tongue";
    } catch (error) {
      Object.assign(photo, { status: "error", message: /** @type {Error} */ (error).message });
    }
    this.onChange(photo);
  }
}
