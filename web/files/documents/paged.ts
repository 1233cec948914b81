export interface Drawn {
  /** A picture, and over it invisible text that can be selected. */
  layers: Element[];
  ratio: number;
  /** Where there is `pageWith`: the text of the pages before. */
  before?: string;
}

/** A document that is drawn one page at a time. */
export interface Paged {
  pages: number;
  /** Pages count from 1. */
  draw(page: number, width: number, signal: AbortSignal): Promise<Drawn>;
  /** Only where text flows into pages, so that the server knows no page numbers. */
  pageWith?(words: string, skip: number): Promise<number | undefined>;
  close(): void;
}

const MAX_PIXELS = 16_000_000;

/** How many pixels to draw for each of the screen's own. */
export function sharpnessFor(width: number, height: number): number {
  return Math.min(Math.max(devicePixelRatio, 2), Math.sqrt(MAX_PIXELS / width / height));
}

export async function fetchBytes(url: string, signal: AbortSignal): Promise<ArrayBuffer> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error("The file could not be fetched.");
  return response.arrayBuffer();
}
