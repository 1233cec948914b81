const HEADER_BYTES = 40;

/** Gives a bitmap, as Windows keeps it in memory, the header of a BMP file. */
export function bitmapFile(stored: Buffer): Buffer {
  const bitmap = stored.readUInt16LE(14) === 32 ? withoutAlpha(stored) : stored;
  const [headerBytes, bits, compression] = [
    bitmap.readUInt32LE(),
    bitmap.readUInt16LE(14),
    bitmap.readUInt32LE(16),
  ];
  const colours = bitmap.readUInt32LE(32) || (bits <= 8 ? 2 ** bits : 0);
  const masks = compression === 3 && headerBytes === HEADER_BYTES ? 3 : 0;
  const header = Buffer.from("BM".padEnd(14, "\0"), "latin1");
  header.writeUInt32LE(header.length + bitmap.length, 2);
  header.writeUInt32LE(header.length + headerBytes + 4 * (colours + masks), 10);
  return Buffer.concat([header, bitmap]);
}

export function bitmapSize(file: Buffer): { width: number; height: number } | undefined {
  if (file.length < 26 || file.toString("latin1", 0, 2) !== "BM") return undefined;
  return { width: file.readInt32LE(18), height: Math.abs(file.readInt32LE(22)) };
}

/** OCR reads no bitmaps of 32 bits. */
function withoutAlpha(bitmap: Buffer): Buffer {
  const [width, rows] = [bitmap.readInt32LE(4), Math.abs(bitmap.readInt32LE(8))];
  const pixels = bitmap.subarray(bitmap.length - 4 * width * rows);
  if (width <= 0 || pixels.length !== 4 * width * rows) return bitmap;
  const rowBytes = 4 * Math.ceil((3 * width) / 4);
  const plain = Buffer.alloc(HEADER_BYTES + rowBytes * rows);
  bitmap.copy(plain, 0, 0, 14);
  plain.writeUInt32LE(HEADER_BYTES);
  plain.writeUInt16LE(24, 14);
  for (let row = 0; row < rows; row++) {
    for (let x = 0; x < width; x++)
      plain.writeUIntLE(
        pixels.readUIntLE(4 * (row * width + x), 3),
        HEADER_BYTES + row * rowBytes + 3 * x,
        3,
      );
  }
  return plain;
}
