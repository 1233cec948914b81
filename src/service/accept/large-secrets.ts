import { LRUCache } from "lru-cache";
import type { Pointer } from "../../model/pointer.ts";
import { isTextStart, secretInChunks, secretInText } from "../../model/secrets.ts";
import type { Project } from "../project.ts";

/** What was found in each file. A change is checked before it queues and again in its turn, but read once. */
const verdicts = new LRUCache<string, { secret?: string }>({ max: 100_000 });

const keyOf = (project: Project, { oid }: Pointer) => `${project.id}/${oid}`;

/** The secret in a stored file that begins with `start`. Only text is read to its end. */
export async function secretInLarge(
  project: Project,
  pointer: Pointer,
  start: Buffer,
  read: () => Promise<AsyncIterable<Buffer>>,
): Promise<string | undefined> {
  const early = secretInText(start);
  if (early || start.length >= pointer.size || !isTextStart(start)) return early;
  const known = verdicts.get(keyOf(project, pointer));
  if (known) return known.secret;
  // A file that history holds already, as in a move or an undo, tells nobody anything new.
  if ((await project.cell.ledger.largeFiles(project.id, [pointer.oid])).has(pointer.oid)) return undefined;
  const secret = await secretInChunks(await read());
  verdicts.set(keyOf(project, pointer), { secret });
  return secret;
}

/** For a file whose new bytes were searched on their way to the store. */
export function noteNoSecret(project: Project, pointer: Pointer): void {
  verdicts.set(keyOf(project, pointer), {});
}
