// Photos that are picked, pasted or dropped, alone or in folders.
/** @import { Incoming } from "./types.js" */
import { $, control } from "./dom.js";
import { attempt } from "./notices.js";

const PHOTO_NAME = /\.(jpe?g|jpe|jfif|mpo|png|bmp|gif|tiff?|webp|avif|hei[cf]|hif)$/i;
const CLUTTER = /^(\.|__MACOSX$|@eaDir$)/;

/** @type {(files: FileList | null | undefined) => Incoming[]} */
const named = (files) => [...(files ?? [])].map((file) => ({ file, name: file.name }));

/** @param {FileSystemEntry} entry @returns {Promise<Incoming[]>} */
async function photosIn(entry, isInFolder = false) {
  if (isInFolder && (CLUTTER.test(entry.name) || (entry.isFile && !PHOTO_NAME.test(entry.name)))) return [];
  if (entry.isFile) {
    const file = await new Promise((give, fail) => /** @type {FileSystemFileEntry} */ (entry).file(give, fail));
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const children = [];
  // A reader gives only a hundred at a time.
  for (let some; (some = await new Promise((give, fail) => reader.readEntries(give, fail))).length; ) children.push(...some);
  children.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  return (await Promise.all(children.map((child) => photosIn(child, true)))).flat();
}

/**
 * A copy of the file's content, which renaming the file can no longer take away.
 * @param {File} file
 */
export async function contentOf(file) {
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch (cause) {
    throw new Error("fileGone", { cause });
  }
}

/** @param {(photos: Incoming[]) => void} add */
export function listenForPhotos(add) {
  $("pick").onclick = () => $("files").click();
  $("files").onchange = () => {
    add(named(control("files").files));
    control("files").value = "";
  };
  document.onpaste = (event) => add(named(event.clipboardData?.files));
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    const entries = [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
    if (!entries.some((entry) => entry.isDirectory)) return add(named(event.dataTransfer?.files));
    attempt(async () => {
      const photos = (await Promise.all(entries.map((entry) => photosIn(entry)))).flat();
      if (!photos.length) throw new Error("noPhotosInFolder");
      add(photos);
    });
  };
}
