// What `tongueseg review` adds to the page: verdicts, corrections, undo, and their keys.
/** @import { Card } from "./types.js" */
/** @import { FolderStudy } from "./folder-study.js" */
/** @import { List } from "./list.js" */
/** @import { Stage } from "./stage.js" */
import { json, request } from "./api.js";
import { $, buttons, control, save } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { needsLayers } from "./scene.js";
import { TOOLS, drawGuides } from "./tools.js";
import * as viewer from "./viewer.js";
import { word } from "./words.js";

/** @typedef {{card: Card, from?: string, to?: string}} Step a change of one photo, between two revisions */

const POLL_MS = 2500;

/** @param {FolderStudy} study @param {List} list @param {Stage} stage @param {(card: Card | null) => void} open */
export function enableReview(study, list, stage, open) {
  /** @type {Step[]} */
  const done = [];
  /** @type {Step[]} */
  const undone = [];
  let tool = "move";
  /** The revision that was last on the screen, with this tab's own changes since. @type {{revision?: string}} */
  let seen = {};
  const lines = () => stage.detail?.lines ?? [];
  const redraw = () => drawGuides(tool, lines());

  /** Nothing is decided about a photo that is not yet on the screen. @param {object} asked */
  async function change(asked) {
    const { card, detail } = stage;
    if (!card?.number || !detail) return;
    notify("action");
    const changed = await attempt(() => study.change(card, seen, asked));
    if (changed && changed.before !== changed.revision) {
      done.push({ card, from: changed.before, to: changed.revision });
      undone.length = 0;
    }
    list.relabel([card]);
    if (card === stage.card) await stage.show(card, changed);
    else if (!changed) open(card); // so that it is not passed over as done
    showState();
  }

  /** @param {Step[]} from @param {Step[]} onto */
  async function reverse(from, onto) {
    await study.settled();
    const step = from.pop();
    if (!step) return;
    const { card } = step;
    notify("action");
    const changed = await attempt(() => study.change(card, { revision: step.to }, { action: "restore", to: step.from }));
    if (changed) onto.push({ card, from: step.to, to: changed.revision });
    list.relabel([card]);
    open(card);
  }

  /** @param {number} by */
  function go(by) {
    const next = stage.card && list.order[list.order.indexOf(stage.card) + by];
    if (next || by > 0) open(next ?? null);
  }

  /** @param {string} action */
  function decide(action) {
    if (!stage.detail) return;
    change({ action });
    go(1);
  }

  /** @param {string} name */
  function choose(name) {
    tool = name;
    viewer.useTool(TOOLS[name]?.({ lines, change }) ?? null, redraw);
    showState();
  }

  function showState() {
    const { card, detail } = stage;
    const isWorkable = Boolean(detail?.size && detail.lines && card?.number);
    for (const button of buttons("#tools button, #approve, #no-tongue, #angle")) button.disabled = !isWorkable;
    for (const button of buttons("#tools button")) button.ariaPressed = String(button.dataset.tool === tool);
    control("exclude").disabled = !card?.number;
    control("reset").disabled = !detail?.corrected;
    control("undo").disabled = !done.length;
    control("redo").disabled = !undone.length;
    $("exclude-word").dataset.word = detail?.review === "excluded" ? "include" : "exclude";
    $("tool-help").dataset.word = `help_${tool}`;
    for (const id of ["exclude-word", "tool-help"]) $(id).textContent = word(String($(id).dataset.word));
    $("brush-control").hidden = tool !== "brush";
    $("position").textContent = card ? `${list.order.indexOf(card) + 1 || "–"} / ${list.order.length}` : "";
    control("angle").value = String(detail?.angle ?? "");
    control("angle").placeholder = detail?.figures ? String(Math.round(detail.figures.angle)) : "";
  }

  stage.onShown = (isAnother) => {
    if (isAnother) seen = {};
    if (isAnother || !study.hasUnsaved()) seen.revision = stage.detail?.revision;
    if (isAnother) {
      viewer.frameTongue();
      choose(tool);
    }
    redraw();
    showState();
    const next = stage.card && list.order[list.order.indexOf(stage.card) + 1];
    if (!isAnother || !next?.number || next.status === "error" || next.status === "missing") return;
    stage.picture(next);
    study.fetchAhead(next, needsLayers(stage.view));
  };

  $("approve").onclick = () => decide("approve");
  $("no-tongue").onclick = () => decide("no_tongue");
  $("exclude").onclick = () => (stage.detail?.review === "excluded" ? change({ action: "include" }) : decide("exclude"));
  $("previous").onclick = () => go(-1);
  $("next").onclick = () => go(1);
  $("to-grid").onclick = () => open(null);
  $("undo").onclick = () => reverse(done, undone);
  $("redo").onclick = () => reverse(undone, done);
  $("reset").onclick = () => change({ action: "model" });
  $("angle").onchange = () => change({ action: "angle", angle: control("angle").value ? control("angle").valueAsNumber : null });
  $("brush-size").oninput = redraw;
  for (const button of buttons("#tools button")) {
    button.onclick = () => {
      choose(String(button.dataset.tool));
      $(tool === "move" ? "result" : "view").focus({ preventScroll: true });
    };
  }
  for (const [id, name] of [["table", "measurements.csv"], ["methods", "methods.md"]]) {
    $(`download-${id}`).onclick = () =>
      attempt(async () => {
        await study.settled();
        save(await request(`v1/files/${id}`), name);
      });
  }

  document.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if ($("result").hidden || event.defaultPrevented || event.altKey || target.matches("input")) return;
    if (event.key === "Enter" && target.matches("button")) return;
    // By the key's place, so that an input method for Chinese does not swallow it.
    const key = /^Key/.test(event.code) && !/^[a-z]$/i.test(event.key) ? event.code.slice(3) : event.key;
    let name = key.length === 1 ? key.toUpperCase() : key;
    if (name === "Z" && event.shiftKey) name = "Y";
    if (name === "Escape" && tool !== "move") name = "V";
    if ((event.ctrlKey || event.metaKey) && name !== "Z" && name !== "Y") return;
    if (name === "[" || name === "]") {
      control("brush-size").stepUp(name === "[" ? -4 : 4);
      return redraw();
    }
    const button = buttons("[aria-keyshortcuts]").find((one) => one.ariaKeyShortcuts?.split(" ").includes(name));
    if (!button) return;
    event.preventDefault();
    if (!event.repeat || name.startsWith("Arrow")) button.click(); // a held key approves one photo
  });

  // The table and the pictures follow a change on their own, unless something is in their way.
  setInterval(() => document.hidden || watch(), POLL_MS);
  let wasBehind = true;
  let isWatching = false;
  async function watch() {
    if (isWatching) return;
    isWatching = true;
    const { behind, trouble } = await json("v1/progress").finally(() => (isWatching = false));
    notify("folder", trouble);
    if (wasBehind && !behind) await study.refresh().then(() => list.relabel());
    wasBehind = behind;
  }
}
