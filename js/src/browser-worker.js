import { responder } from "./channel.js";
import { openGraph } from "./graph.js";

/** @param {ImageBitmap} bitmap */
function pixelsOf(bitmap) {
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error(`the browser has no canvas of ${width}x${height} pixels`);
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

const respond = responder(
  (message, transfer) => self.postMessage(message, { transfer }),
  async ({ model, script, wasm, threads }) => {
    const [ort, response] = await Promise.all([import(/* webpackIgnore: true */ /* @vite-ignore */ script), fetch(model)]);
    if (!response.ok) throw new Error(`cannot load the model ${model}: ${response.status}`);
    ort.env.wasm.wasmPaths = { wasm };
    const segment = await openGraph(ort, new Uint8Array(await response.arrayBuffer()), threads);
    return (photo) => segment(photo instanceof ImageBitmap ? pixelsOf(photo) : photo);
  },
);
self.onmessage = (event) => respond(event.data);
