// What the page's modules pass between them. Coordinates are pixels of the upright photo.

export type Point = [x: number, y: number];
export type Line = Point[];
export type Box = [x0: number, y0: number, x1: number, y1: number];
export type Figures = Record<string, any>;
export type Layers = Record<string, Line[]>;
export type View = "overlay" | "mask" | "cutout" | "zones" | "signs";

/** A photo in the list. */
export interface Card {
  file: string;
  status: "waiting" | "ok" | "no_tongue" | "excluded" | "error" | "missing";
  review?: "unreviewed" | "approved" | "corrected" | "excluded";
  confidence?: number | null;
  flagged?: boolean;
  number?: number;
  revision?: string;
}

/** All that is shown of one photo. */
export interface Detail extends Card {
  message?: string;
  size?: [width: number, height: number] | null;
  box?: Box | null;
  lines?: Line[];
  corrected?: boolean;
  tongue_count?: number | null;
  angle?: number | null;
  figures?: Figures | null;
  layers?: Layers | null;
}

/** Where the photos are kept: in this tab, or in a results folder. */
export interface Study {
  cards: Card[];
  add(photo: Incoming): Card;
  detail(card: Card, layers: boolean): Promise<Detail>;
  picture(card: Card): Promise<Blob>;
  hasUnsaved(): boolean;
}

export interface Incoming {
  file: File;
  name: string;
  captured?: string;
}

/** What a pointer, or the keyboard's pen, does on the picture. */
export interface Tool {
  down(point: Point): void;
  move(point: Point): void;
  up(): void;
  cancel(): void;
}
