/** @import { load as Load } from "./types.js" */
import { caller } from "./channel.js";

// Written out in full, so that a bundler finds these files and serves them from the app's own site.
const MODEL = new URL("../model/tongueseg.onnx", import.meta.url);
const SCRIPT = new URL("../../onnxruntime-web/dist/ort.wasm.bundle.min.mjs", import.meta.url);
const WASM = new URL("../../onnxruntime-web/dist/ort-wasm-simd-threaded.wasm", import.meta.url);

/** @type {typeof Load} */
export async function load({ model = MODEL, runtime, threads } = {}) {
  const worker = new Worker(new URL("./browser-worker.js", import.meta.url), { type: "module" });
  const { call, receive, end } = caller((message, transfer) => worker.postMessage(message, transfer));
  worker.onmessage = (event) => receive(event.data);
  worker.onerror = (event) => end(new Error(event.message ?? "the worker could not be loaded"));
  const close = () => {
    worker.terminate();
    end(new Error("the segmenter is closed"));
  };
  const absolute = (/** @type {string | URL} */ url) => new URL(url, location.href).href;
  const inRuntime = (/** @type {string} */ name) => runtime && `${absolute(runtime).replace(/\/$/, "")}/${name}`;
  const script = inRuntime("ort.wasm.bundle.min.mjs") ?? SCRIPT.href;
  const wasm = inRuntime("ort-wasm-simd-threaded.wasm") ?? WASM.href;
  await call({ model: absolute(model), script, wasm, threads }).catch((error) => {
    close();
    throw error;
  });
  return {
    async segment(photo) {
      if (typeof photo === "string" || photo instanceof URL) throw new TypeError("give an image or a file, not its address");
      const isBytes = photo instanceof ArrayBuffer || photo instanceof Uint8Array;
      if (!isBytes && "data" in photo) return call({ data: photo.data, width: photo.width, height: photo.height });
      const bitmap = await createImageBitmap(isBytes ? new Blob([/** @type {BlobPart} */ (photo)]) : photo);
      return call(bitmap, [bitmap]);
    },
    close,
  };
}
