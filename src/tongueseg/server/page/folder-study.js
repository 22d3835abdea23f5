// The photos of `tongueseg review`, which live in a results folder.
/** @import { Card, Detail, Incoming, Study } from "./types.js" */
import { json, parsed, request, upload } from "./api.js";
import { contentOf } from "./intake.js";

/** @implements {Study} */
export class FolderStudy {
  /** @type {Detail[]} */
  cards = [];
  /** @type {Promise<unknown>} */
  #uploads = Promise.resolve();
  /** @type {Promise<unknown>} */
  #changes = Promise.resolve();
  #pending = 0;
  /** @type {{card: Card, layers: boolean, detail: Promise<Detail | void>} | null} */
  #ahead = null;

  /** @param {(card: Card) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
  }

  /** Reads the list again, since another tab may have changed it. */
  async refresh() {
    await this.#changes;
    const known = new Map(this.cards.map((card) => [card.number, card]));
    const stored = Object.entries(await json("v1/photos")).map(([key, card]) => {
      const number = Number(key);
      return Object.assign(known.get(number) ?? { number }, /** @type {Card} */ (card));
    });
    const newest = stored.at(-1)?.number ?? 0;
    this.cards = [...stored, ...this.cards.filter((card) => (card.number ?? Infinity) > newest)];
  }

  /** @param {Incoming} incoming */
  add({ file, name, captured }) {
    /** @type {Detail} */
    const card = { file: name, status: "waiting" };
    this.cards.push(card);
    this.#uploads = this.#counted(this.#uploads, async () => {
      try {
        const query = captured ? { name, captured } : { name };
        const detail = await parsed(await upload("photos", await contentOf(file), query));
        this.cards = this.cards.filter((other) => other.number !== detail.number);
        this.#update(card, detail);
      } catch (error) {
        Object.assign(card, { status: "error", message: /** @type {Error} */ (error).message });
      }
      this.onChange(card);
    });
    return card;
  }

  /** @param {Card} card @param {boolean} layers @returns {Promise<Detail>} */
  async detail(card, layers) {
    if (!card.number) return card;
    const ahead = this.#ahead;
    this.#ahead = null;
    const fetched = ahead?.card === card && ahead.layers === layers && (await ahead.detail);
    if (fetched && fetched.revision === card.revision) return fetched;
    await this.#changes;
    return this.#update(card, await json(`v1/photos/${card.number}?layers=${layers}`));
  }

  /** For the photo that is likely to be next. @param {Card} card @param {boolean} layers */
  fetchAhead(card, layers) {
    this.#ahead = null;
    this.#ahead = { card, layers, detail: this.detail(card, layers).catch(() => {}) };
  }

  /** @param {Card} card */
  picture(card) {
    return request(`v1/photos/${card.number}/picture`);
  }

  /**
   * Changes go one at a time. The server refuses one if the photo is no longer as `seen`.
   * @param {Card} card @param {{revision?: string}} seen which then moves on @param {object} change
   * @returns {Promise<Detail & {before?: string}>}
   */
  change(card, seen, change) {
    if (this.#ahead?.card === card) this.#ahead = null;
    const changed = this.#counted(this.#changes, async () => {
      const before = seen.revision;
      const detail = this.#update(card, await json(`v1/photos/${card.number}`, { ...change, revision: before }));
      seen.revision = detail.revision;
      return { ...detail, before };
    });
    this.#changes = changed.catch(() => {});
    return changed;
  }

  /** Once the changes asked for so far have been answered. */
  async settled() {
    await this.#changes;
    await new Promise((resume) => setTimeout(resume)); // and their callers have heard
  }

  hasUnsaved() {
    return this.#pending > 0;
  }

  /** @template T @param {Promise<unknown>} after @param {() => Promise<T>} action */
  #counted(after, action) {
    this.#pending++;
    return after.then(action).finally(() => this.#pending--);
  }

  /** @param {Card} card @param {Detail} detail */
  #update(card, detail) {
    const { file, status, review, confidence, number, revision } = detail;
    Object.assign(card, { file, status, review, confidence, number, revision, flagged: Boolean(detail.figures?.retake) });
    return detail;
  }
}
