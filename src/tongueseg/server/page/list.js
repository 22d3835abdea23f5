// The list of photos: a strip for `serve`, and a grid of thumbnails with filters for `review`.
/** @import { Card, Study } from "./types.js" */
import { $, control, element } from "./dom.js";
import { word } from "./words.js";

const PAGE = 60; // cards added at a time, as the list is scrolled
/** @type {Record<string, (card: Card) => boolean>} */
const FILTERS = {
  all: () => true,
  unreviewed: (card) => card.review === "unreviewed",
  no_tongue: (card) => card.status === "no_tongue",
  flagged: (card) => card.status === "ok" && Boolean(card.flagged),
  error: (card) => card.status === "error" || card.status === "missing",
  approved: (card) => card.review === "approved",
  corrected: (card) => card.review === "corrected",
  excluded: (card) => card.review === "excluded",
};
/** An outline that a person has corrected is not in doubt. @type {(card: Card) => number} */
const certainty = (card) => (card.review === "corrected" ? 2 : (card.confidence ?? 0));

export class List {
  /** As they were when last arranged, so that reviewing a photo does not move the others. @type {Card[]} */
  order = [];
  /** @type {Map<Card, HTMLElement>} */
  #shown = new Map();
  #filter = "all";
  /** @type {Card | null} */
  #current = null;
  #end = new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && this.#showMore(), { rootMargin: "400px" });

  /** @param {Study} study @param {boolean} isGrid @param {(card: Card) => void} onOpen */
  constructor(study, isGrid, onOpen) {
    this.study = study;
    this.isGrid = isGrid;
    this.onOpen = onOpen;
    $("filters").append(...Object.keys(FILTERS).map((name) => element("button", { name, onclick: () => this.arrange(name) })));
    $("doubtful-first").onchange = () => this.arrange();
  }

  arrange(filter = this.#filter) {
    const count = filter === this.#filter ? this.#shown.size : 0;
    this.#filter = filter;
    this.order = this.study.cards.filter(FILTERS[filter]);
    if (this.isGrid && control("doubtful-first").checked) this.order.sort((a, b) => certainty(a) - certainty(b));
    const earlier = this.#shown;
    this.#shown = new Map();
    $("photos").replaceChildren();
    this.#showMore(Math.max(count, PAGE), earlier);
    this.relabel();
  }

  /** @param {Card | null} card */
  mark(card) {
    if (this.#current) this.#shown.get(this.#current)?.removeAttribute("aria-current");
    this.#current = card;
    if (!card) return;
    if (!this.isGrid) this.#showMore(this.order.indexOf(card) + 1 - this.#shown.size);
    this.#shown.get(card)?.setAttribute("aria-current", "true");
    if (!this.isGrid) this.#shown.get(card)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  focus() {
    if (this.#current) this.#shown.get(this.#current)?.focus();
  }

  /** @param {Iterable<Card>} cards */
  relabel(cards = this.#shown.keys()) {
    for (const card of cards) this.#label(card);
    for (const button of this.isGrid ? $("filters").querySelectorAll("button") : []) {
      const count = this.study.cards.filter(FILTERS[button.name]).length;
      button.replaceChildren(word(`filter_${button.name}`), element("b", {}, count.toLocaleString("en")));
      button.ariaPressed = String(button.name === this.#filter);
    }
  }

  /** @param {Map<Card, HTMLElement>} earlier buttons whose thumbnails need not be fetched again */
  #showMore(count = PAGE, earlier = new Map()) {
    for (const card of this.order.slice(this.#shown.size, this.#shown.size + Math.max(count, 0))) {
      const button = earlier.get(card) ?? element("button", { onclick: () => this.onOpen(card) });
      this.#shown.set(card, button);
      this.#label(card);
      $("photos").append(element("li", {}, button));
    }
    this.#end.disconnect();
    const last = $("photos").lastElementChild;
    if (last && this.#shown.size < this.order.length) this.#end.observe(last);
  }

  /** @param {Card} card */
  #label(card) {
    const button = this.#shown.get(card);
    if (!button) return;
    const notes = [word(card.status)];
    if (this.isGrid && card.status === "ok") {
      notes[0] = card.review === "unreviewed" ? (card.confidence?.toFixed(3) ?? "") : word(String(card.review));
      if (card.flagged) notes.push(word("filter_flagged"));
    } else if (card.status === "no_tongue" && card.review && card.review !== "unreviewed") notes.push(word("reviewed"));
    const picture = this.isGrid ? [this.#thumbnail(card, button)] : [];
    button.title = card.file;
    button.className = card.review ?? "";
    button.replaceChildren(...picture, element("b", {}, card.file), element("span", { className: card.status }, notes.join(" · ")));
  }

  /** @param {Card} card @param {HTMLElement} button */
  #thumbnail(card, button) {
    if (!card.number || card.status === "missing") return element("i");
    const src = `v1/photos/${card.number}/thumbnail?${card.revision}`;
    const image = button.querySelector("img");
    if (image?.getAttribute("src") === src) return image;
    const fresh = element("img", { loading: "lazy", alt: "", draggable: false, src });
    fresh.onerror = () => fresh.replaceWith(element("i"));
    return fresh;
  }
}
