/** Reads little-endian fields in turn. Reading past the end throws a `RangeError`. */
export class Cursor {
  constructor(
    protected readonly source: Buffer,
    public at = 0,
  ) {}

  get isDone(): boolean {
    return this.at >= this.source.length;
  }

  bytes(length: number): Buffer {
    if (length < 0 || this.at + length > this.source.length) throw new RangeError("a record is cut short");
    this.at += length;
    return this.source.subarray(this.at - length, this.at);
  }

  uint8(): number {
    return this.source.readUInt8(this.at++);
  }

  uint16(): number {
    return this.uint8() + 0x100 * this.uint8();
  }

  uint32(): number {
    return this.uint16() + 0x10000 * this.uint16();
  }

  utf16(length: number): string {
    return this.bytes(2 * length).toString("utf16le");
  }

  /** The bytes up to a NUL. */
  terminated(): Buffer {
    return this.bytes(this.source.indexOf(0, this.at) + 1 - this.at).subarray(0, -1);
  }

  align(size: number): void {
    this.at = Math.ceil(this.at / size) * size;
  }

  /** Unlike `Array.from`, it sets nothing aside for a count that a damaged file overstates. */
  repeat<Item>(count: number, read: (index: number) => Item): Item[] {
    const items: Item[] = [];
    while (items.length < count) items.push(read(items.length));
    return items;
  }
}
