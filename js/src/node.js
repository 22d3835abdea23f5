/** @import { load as Load } from "./types.js" */
import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { caller } from "./channel.js";

/** @type {typeof Load} */
export async function load({ model = new URL("../model/tongueseg.onnx", import.meta.url), threads } = {}) {
  const content = await readFile(model);
  // Without this process's own options, some of which a worker refuses.
  const worker = new Worker(new URL("./node-worker.js", import.meta.url), { execArgv: [] });
  const { call, receive, end } = caller(
    (message, transfer) => worker.postMessage(message, transfer),
    (isBusy) => (isBusy ? worker.ref() : worker.unref()), // an idle one does not keep the program alive
  );
  worker.on("message", receive).on("error", end);
  const close = () => {
    worker.terminate();
    end(new Error("the segmenter is closed"));
  };
  await call({ content, threads }).catch((error) => {
    close();
    throw error;
  });
  return {
    async segment(photo) {
      if (typeof photo === "string" || photo instanceof URL) return call(await readFile(photo));
      return call(photo instanceof Blob ? await photo.arrayBuffer() : photo);
    },
    close,
  };
}
