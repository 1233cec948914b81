import { groupsOf, pickSpans } from "../../collections/spans.ts";
import type { Span } from "../../model/parts.ts";
import type { Project } from "../project.ts";
import { BLOCK_BYTES } from "./blocks.ts";
import type { LargeFile } from "./damage.ts";

/** The bytes of `spans`, which are in order and apart. A read is checked a block at a time, so near spans share one. */
export async function* bytesOfSpans(
  { cell, id }: Project,
  file: LargeFile,
  spans: Span[],
): AsyncGenerator<Buffer> {
  for (const [{ start, length }, own] of groupsOf(spans, BLOCK_BYTES))
    yield* pickSpans(await cell.largeFiles.read(id, file, { start, end: start + length - 1 }), own, start);
}
