/** Rows from the top: 3 bytes a pixel for RGB, or 4 for RGBA, as `ImageData` has. */
export interface Pixels {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
}

/**
 * In a browser: an image, canvas, video, video frame, bitmap, file or blob.
 * In Node: a path, a file URL or a blob. In both: a file's bytes, or pixels.
 */
export type Photo = ImageBitmapSource | Pixels | ArrayBuffer | Uint8Array | string | URL;

/** Coordinates are pixels of the upright photo, from its top left corner. */
export interface Result {
  found: boolean;
  /** 0 to 1: the IoU that the network expects of its outline. */
  confidence: number;
  /** Around the mask, the ends exclusive. */
  box: [x0: number, y0: number, x1: number, y1: number] | null;
  /** `width` × `height` bytes, in rows: 255 on the tongue, and 0 elsewhere. */
  mask: Uint8Array;
  /** The corners of the mask's edge, clockwise, as corners of pixels. Empty if nothing was found. */
  outline: [x: number, y: number][];
  width: number;
  height: number;
}

export interface Options {
  /** A file from `tongueseg export --standalone`. By default, the shipped one. */
  model?: string | URL;
  /** In a browser: the folder that has onnxruntime-web's `dist` files, if they are not beside this package. */
  runtime?: string | URL;
  /** 1 by default. A browser gives more only to a cross-origin isolated page. */
  threads?: number;
}

export interface Segmenter {
  /** Calls are answered in turn, on another thread. A photo without a tongue is no error. */
  segment(photo: Photo): Promise<Result>;
  /** Ends that thread. */
  close(): void;
}

export function load(options?: Options): Promise<Segmenter>;
