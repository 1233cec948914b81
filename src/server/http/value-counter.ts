const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/** Counts the values of a JSON text as it arrives, without building any. */
export class ValueCounter {
  private count = 0;
  private inString = false;
  private isEscaped = false;

  /** Returns the count so far. */
  add(chunk: Buffer): number {
    let { count, inString } = this;
    const isAllString = inString && !this.isEscaped && chunk.at(-1) !== BACKSLASH && !chunk.includes('"');
    if (isAllString) return count;
    let at = this.isEscaped ? 1 : 0;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) inString = !inString;
      else if (byte === BACKSLASH) at++;
      else if (!inString && (byte === COMMA || byte === BRACKET || byte === BRACE)) count++;
    }
    Object.assign(this, { count, inString, isEscaped: at > chunk.length });
    return count;
  }
}
