// A camera in a <video>. It knows nothing of the page: the browser package's demo uses it too.

export class Camera {
  /** @type {MediaStream | null} */
  #stream = null;
  #facingMode = "user";
  /** @type {Promise<unknown>} */
  #opening = Promise.resolve();
  #attempts = 0;

  /** @param {HTMLVideoElement} video @param {() => void} onLost when it is unplugged or taken away */
  constructor(video, onLost) {
    this.video = video;
    this.onLost = onLost;
  }

  /** Only a preview should be a mirror; what is captured is not. */
  get facesUser() {
    return this.#stream?.getVideoTracks()[0].getSettings().facingMode !== "environment";
  }

  /** Fails with "needsHttps" or "noCamera". */
  start(width = 3840, height = 2160) {
    this.stop();
    const opened = this.#open(this.#attempts, width, height);
    this.#opening = opened.catch(() => {});
    return opened;
  }

  /** @param {number} [width] @param {number} [height] */
  turnRound(width, height) {
    this.#facingMode = this.#facingMode === "user" ? "environment" : "user";
    return this.start(width, height);
  }

  stop() {
    this.#attempts++;
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
    this.video.srcObject = this.#stream = null;
  }

  /**
   * Yields when there is a new frame, until it is stopped. Frames that come meanwhile are dropped.
   * It yields false for each `patience` milliseconds that pass without one.
   */
  async *frames(patience = 3000) {
    const own = this.#stream;
    while (own && this.#stream === own) {
      const came = await new Promise((resume) => {
        this.video.requestVideoFrameCallback(() => resume(true));
        setTimeout(resume, patience, false);
      });
      if (this.#stream === own) yield came;
    }
  }

  /**
   * Part of the current frame, as a JPEG.
   * @param {number[]} window x0, y0, x1, y1 @param {number} longestSide @param {number} quality
   * @returns {Promise<Blob>}
   */
  grab([x0, y0, x1, y1], longestSide, quality) {
    const scale = Math.min(longestSide / Math.max(x1 - x0, y1 - y0), 1);
    const canvas = new OffscreenCanvas(Math.round((x1 - x0) * scale), Math.round((y1 - y0) * scale));
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.imageSmoothingQuality = "high";
    context.drawImage(this.video, x0, y0, x1 - x0, y1 - y0, 0, 0, canvas.width, canvas.height);
    return canvas.convertToBlob({ type: "image/jpeg", quality });
  }

  /** The sensor's own still where the browser offers it, else the whole frame. It waits for `start`. */
  async capture() {
    for (let waited; waited !== this.#opening; ) await (waited = this.#opening);
    if (!this.#stream) throw new Error("noCamera");
    const [track] = this.#stream.getVideoTracks();
    const frame = this.grab([0, 0, this.video.videoWidth, this.video.videoHeight], Infinity, 0.95);
    return "ImageCapture" in window ? new ImageCapture(track).takePhoto().catch(() => frame) : frame;
  }

  /** @param {number} attempt @param {number} width @param {number} height */
  async #open(attempt, width, height) {
    if (!navigator.mediaDevices) throw new Error("needsHttps");
    const video = { facingMode: this.#facingMode, width, height, resizeMode: "none" };
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ video });
      if (attempt !== this.#attempts) return stream.getTracks().forEach((track) => track.stop());
      stream.getVideoTracks()[0].onended = () => {
        this.stop();
        this.onLost();
      };
      this.video.srcObject = this.#stream = stream;
      await this.video.play();
    } catch (cause) {
      if (attempt !== this.#attempts) return;
      this.stop();
      throw new Error("noCamera", { cause });
    }
  }
}
