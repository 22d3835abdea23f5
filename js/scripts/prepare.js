// Brings in the files whose source is elsewhere in the repository.
import { copyFileSync } from "node:fs";

const here = (/** @type {string} */ path) => new URL(path, import.meta.url);
copyFileSync(here("../../src/tongueseg/server/page/camera.js"), here("../demo/camera.js"));
copyFileSync(here("../../LICENSE"), here("../LICENSE"));
