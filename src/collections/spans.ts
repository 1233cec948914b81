import { bisect } from "./bisect.ts";
import { groupBy } from "./group-by.ts";

type Span = { start: number; length: number };

/**
 * For stretches that follow one another: a function that gives those that hold a span of the whole, cut to fit it.
 * A stretch that has a `start` of its own gets it moved on.
 */
export function cutterOf<T extends { length: number }>(stretches: T[]): (span: Span) => T[] {
  let total = 0;
  const ends = stretches.map(({ length }) => {
    total += length;
    return total;
  });
  return ({ start, length }) => {
    const kept: T[] = [];
    const end = Math.min(start + length, total);
    let index = bisect(ends.length, (position) => (ends[position] as number) <= start);
    for (let at = start; at < end; index++) {
      const [stretch, stretchEnd] = [stretches[index] as T, ends[index] as number];
      const moved = "start" in stretch && {
        start: (stretch.start as number) + stretch.length - (stretchEnd - at),
      };
      const length = Math.min(stretchEnd, end) - at;
      if (length > 0) kept.push({ ...stretch, ...moved, length });
      at += length;
    }
    return kept;
  };
}

/** The fewest spans that cover these, in order. Those at most `gap` apart become one. */
export function unionOf(spans: Span[], gap = 0): Span[] {
  const joined: Span[] = [];
  for (const { start, length } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (!last || start > last.start + last.length + gap) joined.push({ start, length });
    else last.length = Math.max(last.length, start + length - last.start);
  }
  return joined;
}

/** Each span of `unionOf`, with those of `spans` that it covers. */
export function groupsOf<T extends Span>(spans: T[], gap: number): Map<Span, T[]> {
  const union = unionOf(spans, gap);
  const countUpTo = (at: number) => bisect(union.length, (position) => (union[position] as Span).start <= at);
  return groupBy(spans, ({ start }) => union[countUpTo(start) - 1] as Span);
}

/** The bytes of `spans`, which are in order and apart, from a stream that begins at `offset`. It is read to its end. */
export async function* pickSpans(
  bytes: AsyncIterable<Buffer>,
  spans: Span[],
  offset = 0,
): AsyncGenerator<Buffer> {
  let [at, index] = [offset, 0];
  for await (const piece of bytes) {
    const end = at + piece.length;
    for (let span = spans[index]; span && span.start < end; span = spans[++index]) {
      yield piece.subarray(Math.max(span.start - at, 0), span.start + span.length - at);
      if (span.start + span.length > end) break;
    }
    at = end;
  }
}
