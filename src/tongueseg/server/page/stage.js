// Showing one photo: fetching what is needed, and never mixing up two photos' parts.
/** @import { Card, Detail, Study, View } from "./types.js" */
import { $, buttons } from "./dom.js";
import { attempt } from "./notices.js";
import { describe } from "./panel.js";
import { drawScene, needsLayers } from "./scene.js";
import * as viewer from "./viewer.js";

const PICTURES_KEPT = 4;

export class Stage {
  /** @type {Card | null} */
  card = null;
  /** What is on the screen; null until `card`'s has arrived. @type {Detail | null} */
  detail = null;
  /** @type {View} */
  view = "overlay";
  onShown = (/** @type {boolean} */ _isAnother) => {};
  #url = "";
  #turn = 0;
  /** @type {Map<Card, Promise<HTMLImageElement>>} */
  #pictures = new Map();

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    for (const button of buttons("#views button")) {
      button.onclick = () => {
        this.view = /** @type {View} */ (button.dataset.view);
        this.show(this.card);
      };
    }
  }

  /** @param {Card | null} card @param {Detail} [known] a detail that has just arrived */
  async show(card, known) {
    const turn = ++this.#turn;
    if (card !== this.card) {
      [this.card, this.detail, this.#url] = [card, null, ""];
      if (card) this.#draw({ file: card.file, status: "waiting" });
    }
    if (!card) return;
    const layers = needsLayers(this.view);
    const detail = known && !layers ? known : await attempt(() => this.study.detail(card, layers));
    const image = detail?.size ? await attempt(() => this.picture(card)) : undefined;
    if (turn !== this.#turn || !detail) return;
    const isAnother = !this.#url;
    [this.detail, this.#url] = [detail, image?.src ?? ""];
    this.#draw(detail);
    viewer.place(detail, isAnother);
    this.onShown(isAnother);
  }

  /** Decoded, and kept for a while. One that fails is asked for again the next time. @param {Card} card */
  picture(card) {
    const picture = this.#pictures.get(card) ?? this.study.picture(card).then(decoded);
    picture.catch(() => this.#pictures.delete(card));
    this.#pictures.delete(card);
    this.#pictures.set(card, picture);
    for (const [old, image] of [...this.#pictures].slice(0, -PICTURES_KEPT)) {
      image.then(({ src }) => URL.revokeObjectURL(src), () => {});
      this.#pictures.delete(old);
    }
    return picture;
  }

  /** @param {Detail} detail */
  #draw(detail) {
    const view = detail.box ? this.view : "overlay";
    describe(detail);
    drawScene(detail, this.#url, view);
    for (const button of buttons("#views button, #download")) button.disabled = !detail.box;
    for (const button of buttons("#views button")) button.ariaPressed = String(button.dataset.view === view);
    $("result").ariaBusy = String(detail.status === "waiting");
  }
}

/** @param {Blob} blob */
async function decoded(blob) {
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  await image.decode().catch(() => Promise.reject(new Error("cannotShow")));
  return image;
}
