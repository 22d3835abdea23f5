// Gathers the demo and all that it loads in `site/`, for any file server.
import { cpSync, writeFileSync } from "node:fs";

const here = (/** @type {string} */ path) => new URL(path, import.meta.url);
for (const folder of ["src", "model", "demo"]) cpSync(here(`../${folder}`), here(`../site/tongueseg/${folder}`), { recursive: true });
for (const name of ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"]) {
  cpSync(new URL(name, import.meta.resolve("onnxruntime-web")), here(`../site/onnxruntime-web/dist/${name}`));
}
writeFileSync(here("../site/index.html"), '<!doctype html><meta http-equiv="refresh" content="0; url=tongueseg/demo/index.html">');
