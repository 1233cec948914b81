import utif, { type IFD } from "utif2";
import { fetchBytes, type Paged } from "./paged.ts";

const MAX_PIXELS = 100_000_000;

/** Browsers cannot show a TIFF, which is how scanners save. */
export async function open(url: string, signal: AbortSignal): Promise<Paged> {
  const bytes = await fetchBytes(url, signal);
  const pages = utif.decode(bytes).filter((page) => page.t256 && page.t257);
  if (pages.length === 0) throw new Error("It holds no picture.");
  return {
    pages: pages.length,
    async draw(number) {
      // A copy, so that the pixels of pages that have been left can be freed.
      const page = { ...pages[number - 1] } as IFD;
      if (Number(page.t256) * Number(page.t257) > MAX_PIXELS)
        throw new Error("This page is too large to show.");
      utif.decodeImage(bytes, page);
      const { width, height } = page;
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const pixels = new ImageData(new Uint8ClampedArray(utif.toRGBA8(page)), width, height);
      canvas.getContext("2d")?.putImageData(pixels, 0, 0);
      return { layers: [canvas], ratio: width / height };
    },
    close() {},
  };
}
