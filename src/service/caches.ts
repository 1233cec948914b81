import { LRUCache } from "lru-cache";
import { ObjectCache } from "../git/objects.ts";
import type { Tree } from "../git/tree.ts";
import { type Epoch, LINGER_MS } from "../storage/ledger/epoch.ts";
import { LfsRuleReader } from "./accept/lfs-rules.ts";
import type { AppendTarget } from "./content/append.ts";

/** What one process keeps in memory for all projects together, so that one bound holds however many are open. */
export class Caches {
  readonly gitObjects = new ObjectCache();
  readonly lfsRules = new LfsRuleReader();
  /** The secret found in each large file, if any. A change is checked before it queues and again in its turn. */
  readonly secretScans = new LRUCache<string, { secret?: string }>({ max: 100_000 });
  /** The places where two pieces of stored text meet, and that have been searched. A log gains one with each append. */
  readonly cleanSeams = new LRUCache<string, true>({ max: 20_000 });
  /** What an append must see of each large text that has lately been appended to. */
  readonly appendTargets = new LRUCache<string, AppendTarget>({
    maxSize: 24 * 1024 ** 2,
    sizeCalculation: ({ start, beyondAscii }) => 1000 + start.length + beyondAscii.length,
  });
  /** The head that each token's Git was last told of. It fetches in a later request, perhaps after a compaction. */
  readonly advertisedHeads = new LRUCache<string, Epoch>({ max: 10_000, ttl: LINGER_MS });
  /** A folder's names, prepared for listing and for search. They last as long as its tree is cached. */
  readonly sortedNames = new WeakMap<Tree, string[]>();
  readonly foldedNames = new WeakMap<Tree, string[]>();
  /** By project and hash. Callers who ask for one at once share its making. */
  readonly chunkLists = new LRUCache<string, Buffer, () => Promise<Buffer>>({
    maxSize: 32 * 1024 ** 2,
    sizeCalculation: ({ length }) => 300 + length,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: make }) => make(),
  });
}
