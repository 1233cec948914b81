/** One byte for each pixel, row by row. 0 is black. */
export interface GreyImage {
  width: number;
  height: number;
  pixels: Uint8Array;
}

export function toPgm({ width, height, pixels }: GreyImage): Buffer {
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels]);
}

/** From pixels of one to four channels. What is transparent shows white. */
export function toGrey(width: number, height: number, data: ArrayLike<number>, channels: number): GreyImage {
  const pixels = new Uint8Array(width * height);
  for (let index = 0, at = 0; index < pixels.length; index++, at += channels) {
    const first = data[at] as number;
    const grey =
      channels < 3 ? first : 0.3 * first + 0.59 * (data[at + 1] as number) + 0.11 * (data[at + 2] as number);
    const opacity = channels % 2 === 0 ? (data[at + channels - 1] as number) / 255 : 1;
    pixels[index] = Math.round(255 - (255 - grey) * opacity);
  }
  return { width, height, pixels };
}

/** The image turned anticlockwise and scaled, with a margin of the shade `ground` around it. */
export function transformed(image: GreyImage, degrees: number, scale: number, ground: number): GreyImage {
  const MARGIN = 24;
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  const { width: oldWidth, height: oldHeight, pixels: old } = image;
  const width = Math.round((oldWidth * Math.abs(cos) + oldHeight * Math.abs(sin)) * scale) + 2 * MARGIN;
  const height = Math.round((oldWidth * Math.abs(sin) + oldHeight * Math.abs(cos)) * scale) + 2 * MARGIN;
  const pixels = new Uint8Array(width * height).fill(ground);
  for (let row = 0; row < height; row++) {
    const v = (row - height / 2) / scale;
    for (let column = 0; column < width; column++) {
      const u = (column - width / 2) / scale;
      const x = u * cos - v * sin + oldWidth / 2;
      const y = u * sin + v * cos + oldHeight / 2;
      if (x < 0 || y < 0 || x >= oldWidth - 1 || y >= oldHeight - 1) continue;
      const at = (y | 0) * oldWidth + (x | 0);
      const right = x - (x | 0);
      const above = (old[at] as number) * (1 - right) + (old[at + 1] as number) * right;
      const below = (old[at + oldWidth] as number) * (1 - right) + (old[at + oldWidth + 1] as number) * right;
      pixels[row * width + column] = above + (below - above) * (y - (y | 0)) + 0.5;
    }
  }
  return { width, height, pixels };
}

/** Evens out the light on a photographed page, by dividing each pixel by the lightest shade around it. */
export function evenlyLit({ width, height, pixels }: GreyImage): GreyImage {
  const side = Math.max(32, Math.ceil(Math.max(width, height) / 40));
  const columns = Math.ceil(width / side) + 1;
  /** At the corners of the tiles. */
  const lightest = new Uint8Array(columns * (Math.ceil(height / side) + 1)).fill(1);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const corner = Math.round(y / side) * columns + Math.round(x / side);
      lightest[corner] = Math.max(lightest[corner] as number, pixels[y * width + x] as number);
    }
  }
  const even = new Uint8ClampedArray(pixels.length);
  const along = (corner: number, share: number) => {
    const [here = 1, next = 1] = [lightest[corner], lightest[corner + 1]];
    return next > 1 ? here + (next - here) * share : here;
  };
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const corner = Math.floor(y / side) * columns + Math.floor(x / side);
      const above = along(corner, (x % side) / side);
      const below = along(corner + columns, (x % side) / side);
      const light = below > 1 ? above + ((below - above) * (y % side)) / side : above;
      even[y * width + x] = (255 * (pixels[y * width + x] as number)) / light;
    }
  }
  return { width, height, pixels: new Uint8Array(even.buffer) };
}
