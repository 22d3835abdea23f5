// Calls to a worker, and their answers. Both ends are the same in a browser and in Node.

/** @typedef {{id: number, value?: any, error?: string}} Message */
/** @typedef {(message: Message, transfer: any[]) => void} Post */

/** The main thread's end. @param {Post} post @param {(isBusy: boolean) => void} [onBusy] */
export function caller(post, onBusy) {
  /** @type {Map<number, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  /** @type {Error | undefined} */
  let ended;
  let calls = 0;
  return {
    /** @param {unknown} value @param {any[]} transfer @returns {Promise<any>} */
    call: (value, transfer = []) =>
      new Promise((resolve, reject) => {
        if (ended) throw ended;
        post({ id: ++calls, value }, transfer);
        waiting.set(calls, { resolve, reject });
        onBusy?.(true);
      }),
    /** @param {Message} message */
    receive({ id, value, error }) {
      if (error === undefined) waiting.get(id)?.resolve(value);
      else waiting.get(id)?.reject(new Error(error));
      waiting.delete(id);
      onBusy?.(waiting.size > 0);
    },
    /** Fails every call, now and later. @param {Error} error */
    end(error) {
      ended ??= error;
      for (const { reject } of waiting.values()) reject(error);
      waiting.clear();
    },
  };
}

/**
 * The worker's end. The first call goes to `open`, and each later one to what that gives, in turn.
 * @param {Post} post @param {(options: any) => Promise<(photo: any) => Promise<{mask: Uint8Array}>>} open
 */
export function responder(post, open) {
  /** @type {Awaited<ReturnType<typeof open>> | undefined} */
  let segment;
  let queue = Promise.resolve();
  return (/** @type {Message} */ { id, value }) => {
    queue = queue.then(async () => {
      try {
        const result = segment ? await segment(value) : void (segment = await open(value));
        post({ id, value: result }, result ? [result.mask.buffer] : []);
      } catch (error) {
        post({ id, error: error instanceof Error ? error.message : String(error) }, []);
      }
    });
  };
}
