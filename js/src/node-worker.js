import { parentPort } from "node:worker_threads";
import * as ort from "onnxruntime-web";
import { responder } from "./channel.js";
import { openGraph } from "./graph.js";

/** Upright, in sRGB. Node has no decoder of its own. @param {ArrayBuffer | Uint8Array} file */
async function pixelsOf(file) {
  const { default: sharp } = await import("sharp").catch((cause) => {
    throw new Error("reading a file in Node needs sharp: npm install sharp", { cause });
  });
  const image = sharp(file).rotate().flatten({ background: "white" }).toColourspace("srgb");
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

const respond = responder(
  (message, transfer) => parentPort?.postMessage(message, transfer),
  async ({ content, threads }) => {
    const segment = await openGraph(ort, content, threads);
    return async (photo) => segment(photo instanceof ArrayBuffer || photo instanceof Uint8Array ? await pixelsOf(photo) : photo);
  },
);
parentPort?.on("message", respond);
