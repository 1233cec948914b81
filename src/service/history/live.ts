import { LRUCache } from "lru-cache";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import type { Cell } from "../cell.ts";

/** Server-sent events for the changes, or the events, up to `last`. */
interface Batch {
  last: number;
  bytes: Buffer;
}

/** Changes made by other replicas raise no event in this process, so the feed also polls. */
const POLL_MS = 1000;
const POLLS_PER_HEARTBEAT = 15;
const CHANGES_PER_READ = 100;
/** A reader that stalls holds one batch: this much, and one change more. */
const BATCH_BYTES = 64 * 1024;
const EVENTS_PER_READ = 20;
const HEARTBEAT = Buffer.from(":\n\n");

/** The live feeds of one replica. */
export class LiveFeeds {
  private readonly feeds = new Map<string, LiveFeed>();

  constructor(private readonly cell: Cell) {}

  /**
   * The changes after `since` as server-sent events, read only as fast as they are taken.
   * With `sinceEvent`, the project's events after that one are among them.
   */
  async *events(
    projectId: string,
    since: number,
    signal: AbortSignal,
    sinceEvent?: number,
  ): AsyncGenerator<Buffer> {
    const feed = getOrInsert(this.feeds, projectId, () => new LiveFeed(this.cell, projectId));
    let resume = () => {};
    const wake = () => resume();
    feed.readers.add(wake);
    if (sinceEvent !== undefined) feed.watchEvents();
    let seenEvent = sinceEvent ?? Number.POSITIVE_INFINITY;
    signal.addEventListener("abort", wake);
    try {
      for (let seen = since, heartbeat = -1; !signal.aborted && !feed.isDeleted; ) {
        if (seen < feed.seq) {
          const { last, bytes } = await feed.batchAfter(seen);
          if (last === seen) return;
          seen = last;
          yield bytes;
        } else if (seenEvent < feed.event) {
          const { last, bytes } = await feed.eventsAfter(seenEvent);
          seenEvent = last;
          yield bytes;
        } else if (heartbeat < feed.heartbeat) {
          heartbeat = feed.heartbeat;
          yield HEARTBEAT;
        } else {
          await new Promise<void>((resolve) => {
            resume = resolve;
          });
        }
      }
    } finally {
      feed.readers.delete(wake);
      if (feed.readers.size === 0) {
        feed.close();
        this.feeds.delete(projectId);
      }
    }
  }
}

/** Watches one project's head, and reads and serialises each change once for all readers that keep up. */
class LiveFeed {
  readonly readers = new Set<() => void>();
  seq = 0;
  event = 0;
  heartbeat = 0;
  isDeleted = false;
  /** By the seq that each follows. */
  private readonly batches = new LRUCache<number, Promise<Batch>>({ max: 2 * CHANGES_PER_READ });
  private readonly eventBatches = new LRUCache<number, Promise<Batch>>({ max: EVENTS_PER_READ });
  private watchesEvents = false;
  private readonly timer = setInterval(() => this.poll(), POLL_MS).unref();
  private polls = 0;
  private looking?: NodeJS.Immediate;

  constructor(
    private readonly cell: Cell,
    private readonly projectId: string,
  ) {
    cell.headMoves.on(projectId, this.lookSoon);
    this.lookSoon();
  }

  batchAfter(since: number): Promise<Batch> {
    return getOrInsert(this.batches, since, () => this.read(since));
  }

  watchEvents(): void {
    if (this.watchesEvents) return;
    this.watchesEvents = true;
    this.cell.events.recorded.on(this.projectId, this.lookSoon);
    this.lookSoon();
  }

  /** They have no `id`, so that a reader's `Last-Event-ID` stays a seq. */
  eventsAfter(since: number): Promise<Batch> {
    return getOrInsert(this.eventBatches, since, async () => {
      const known = this.event;
      const page = await this.cell.events.after(this.projectId, since, EVENTS_PER_READ);
      // A later one may tell of a change that readers have not been sent yet.
      const events = page.events.filter(({ number }) => number <= known);
      const text = events.map((event) => `event: ${event.type}\ndata: ${onOneLine(event)}\n\n`).join("");
      return { last: Math.min(page.next ?? known, known), bytes: text ? Buffer.from(text) : HEARTBEAT };
    });
  }

  close(): void {
    if (this.watchesEvents) this.cell.events.recorded.off(this.projectId, this.lookSoon);
    this.cell.headMoves.off(this.projectId, this.lookSoon);
    clearInterval(this.timer);
    clearImmediate(this.looking);
  }

  /** Stops at the head that readers know of, so that one who catches up falls into step with the rest. */
  private async read(since: number): Promise<Batch> {
    const limit = Math.min(this.seq - since, CHANGES_PER_READ);
    const changes = await this.cell.ledger.changes(this.projectId, { since, limit });
    const batches: Batch[] = [];
    let text = "";
    for (const change of changes) {
      text += `id: ${change.seq}\ndata: ${onOneLine(change)}\n\n`;
      if (text.length < BATCH_BYTES && change !== changes.at(-1)) continue;
      const batch = { last: change.seq, bytes: Buffer.from(text) };
      const before = batches.at(-1);
      if (before) this.batches.set(before.last, Promise.resolve(batch));
      batches.push(batch);
      text = "";
    }
    return batches[0] ?? { last: since, bytes: HEARTBEAT };
  }

  private poll(): void {
    this.batches.clear();
    this.eventBatches.clear();
    this.heartbeat = Math.floor(++this.polls / POLLS_PER_HEARTBEAT);
    this.lookSoon();
  }

  /** Lets the writer have its reply first. */
  private readonly lookSoon = (): void => {
    this.looking ??= setImmediate(() => {
      this.looking = undefined;
      this.look().catch((error) => this.cell.log.warn({ err: error }, "the live feed cannot read the head"));
    });
  };

  private async look(): Promise<void> {
    const event = this.watchesEvents ? await this.cell.events.head(this.projectId) : 0;
    const head = await this.cell.ledger.head(this.projectId);
    this.isDeleted = !head;
    this.seq = Math.max(this.seq, head?.seq ?? 0);
    this.event = Math.max(this.event, event);
    for (const wake of this.readers) wake();
  }
}

/** Some readers, such as Python's, also end a line at these characters, which JSON leaves as they are. */
function onOneLine(value: object): string {
  return JSON.stringify(value).replace(
    /[\u0085\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
