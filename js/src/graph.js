// Running the graph. The whole search is inside it.
/** @import { Pixels, Result } from "./types.js" */
import { outlineOf } from "./outline.js";

/** Transparency is laid on white, as the Python package does. @param {Pixels} pixels */
function rgbOf({ data, width, height }) {
  const channels = data?.length / (width * height);
  if (!ArrayBuffer.isView(data) || data.BYTES_PER_ELEMENT !== 1 || (channels !== 3 && channels !== 4)) {
    throw new Error("pixels need a width, a height, and data with 3 or 4 bytes for each pixel");
  }
  if (channels === 3) return new Uint8Array(data.buffer, data.byteOffset, data.length);
  const rgb = new Uint8Array(3 * width * height);
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = data[from];
    rgb[to + 1] = data[from + 1];
    rgb[to + 2] = data[from + 2];
    const alpha = data[from + 3];
    for (let n = to; alpha < 255 && n < to + 3; n++) rgb[n] = 255.5 - ((255 - rgb[n]) * alpha) / 255;
  }
  return rgb;
}

/**
 * @param {typeof import("onnxruntime-web")} ort @param {Uint8Array} model @param {number} threads
 * @returns {Promise<(pixels: Pixels) => Promise<Result>>}
 */
export async function openGraph(ort, model, threads = 1) {
  ort.env.wasm.numThreads = threads;
  const session = await ort.InferenceSession.create(model, { logSeverityLevel: 3 });
  if (!session.outputNames.includes("found")) throw new Error("the model is not from `tongueseg export --standalone`");
  return async (pixels) => {
    const { width, height } = pixels;
    const outputs = await session.run({ photo: new ort.Tensor("uint8", rgbOf(pixels), [1, height, width, 3]) });
    const found = Boolean(outputs.found.data[0]);
    const mask = /** @type {Uint8Array} */ (outputs.mask.data);
    const [x0, y0, x1, y1] = /** @type {Int32Array} */ (outputs.box.data);
    const confidence = Number(outputs.confidence.data[0]);
    return { found, confidence, box: found ? [x0, y0, x1, y1] : null, mask, outline: found ? outlineOf(mask, width, y0, y1) : [], width, height };
  };
}
