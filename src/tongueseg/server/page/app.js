// The wiring between the page's parts. `serve` and `review` differ in where the photos are kept.
/** @import { Photo } from "./tab-study.js" */
/** @import { Card, Incoming } from "./types.js" */
import { json } from "./api.js";
import { $ } from "./dom.js";
import { offerDownloads } from "./downloads.js";
import { FolderStudy } from "./folder-study.js";
import { listenForPhotos } from "./intake.js";
import { List } from "./list.js";
import { closeLive, isLive, listenToLive } from "./live.js";
import { notify, showNotices } from "./notices.js";
import { enableReview } from "./review.js";
import { Stage } from "./stage.js";
import { TabStudy } from "./tab-study.js";
import { switchLanguage, translatePage } from "./words.js";

const isReview = document.body.dataset.mode === "review";
const study = new (isReview ? FolderStudy : TabStudy)(onChange);
const stage = new Stage(study);
const list = new List(study, isReview, open);

function layOut() {
  const hasPhotos = study.cards.length > 0;
  $("result").hidden = isLive() || !stage.card;
  $("empty").hidden = isLive() || hasPhotos;
  $("overview").hidden = isLive() || !hasPhotos || (isReview && Boolean(stage.card));
  $("adding").hidden = isReview && !$("result").hidden;
  $("taking").hidden = !hasPhotos;
}

/** @param {Card} card */
function onChange(card) {
  list.relabel([card]);
  if (card === stage.card) stage.show(card);
}

/** Null goes back to the grid. @param {Card | null} card */
function open(card) {
  const wasShown = !$("result").hidden;
  closeLive();
  stage.show(card);
  if (card || !isReview) list.mark(card);
  layOut();
  if (!(study instanceof FolderStudy)) return;
  history.replaceState(null, "", card?.number ? `#${card.number}` : location.pathname);
  if (card && !wasShown) $("result").focus();
  if (!card) refresh(study).then(() => list.focus());
}

/** @param {FolderStudy} folder */
async function refresh(folder) {
  await folder.refresh();
  if (!stage.card) list.arrange();
  layOut();
}

/** @param {Incoming[]} photos */
function add(photos) {
  if (!photos.length) return;
  notify("action");
  const [first] = photos.map((photo) => study.add(photo));
  list.arrange("all");
  if (!isReview || photos.length === 1) open(first);
  else layOut();
}

listenForPhotos(add);
listenToLive({ onCapture: (photo) => add([photo]), onToggle: layOut });
window.onbeforeunload = (event) => void (study.hasUnsaved() && event.preventDefault());
$("language").onclick = () => {
  switchLanguage();
  showNotices();
  list.relabel();
  stage.show(stage.card);
};
translatePage();

if (study instanceof TabStudy) {
  offerDownloads(study, () => [/** @type {Photo} */ (stage.card), stage.view]);
  $("remove").onclick = (event) => {
    if (event.detail > 1 || !stage.card) return; // the rest of a double click
    const place = study.cards.indexOf(/** @type {Photo} */ (stage.card));
    study.remove(stage.card);
    list.arrange();
    open(study.cards[place] ?? study.cards.at(-1) ?? null);
    if (!stage.card) $("pick").focus();
  };
  layOut();
} else {
  enableReview(study, list, stage, open);
  window.onfocus = () => stage.card || refresh(study);
  const wanted = Number(location.hash.slice(1));
  await refresh(study);
  const card = study.cards.find(({ number }) => number === wanted);
  if (card) open(card);
  $("folder").textContent = document.title = (await json("health")).folder;
}
