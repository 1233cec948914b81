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
