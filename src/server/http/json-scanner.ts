const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, OPEN_OBJECT, CLOSE_LIST, CLOSE_OBJECT] = Buffer.from('"\\,[{]}');

/** Parsing this much takes a millisecond or two. */
const PIECE_BYTES = 64 * 1024;

/** Reads a JSON text as it arrives, without building any value. */
export class JsonScanner {
  values = 0;
  /** How many of the root object's fields are lists. */
  lists = 0;
  /** Where such a list can be cut into pieces: the offset of its bracket, and of some commas between its items. */
  readonly cuts: number[] = [];
  /** How many of its items lie before the last cut. */
  itemsBefore = 0;
  private items = 0;
  private size = 0;
  private depth = 0;
  private inList = false;
  private inString = false;
  private isEscaped = false;

  /** How many bytes have come since the last cut. */
  get pieceBytes(): number {
    return this.size - (this.cuts.at(-1) ?? 0);
  }

  add(chunk: Buffer): void {
    let { values, depth, inString } = this;
    const start = this.size;
    this.size += chunk.length;
    if (inString && !this.isEscaped && chunk.at(-1) !== BACKSLASH && !chunk.includes('"')) return;
    let at = this.isEscaped ? 1 : 0;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) inString = !inString;
      else if (byte === BACKSLASH) at++;
      else if (inString) continue;
      else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        values++;
        if (++depth === 2) this.enterField(byte === OPEN_LIST, start + at);
      } else if (byte === COMMA) {
        values++;
        if (depth === 2 && this.inList) this.endItem(start + at);
      }
    }
    Object.assign(this, { values, depth, inString, isEscaped: at > chunk.length });
  }

  private endItem(offset: number): void {
    this.items++;
    if (offset - (this.cuts.at(-1) as number) < PIECE_BYTES) return;
    this.cuts.push(offset);
    this.itemsBefore = this.items;
  }

  private enterField(isList: boolean, offset: number): void {
    this.inList = isList && ++this.lists === 1;
    if (this.inList) this.cuts.push(offset);
  }
}
