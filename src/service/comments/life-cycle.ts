import { fallBackTo } from "../../model/errors.ts";
import { withinAny } from "../../model/paths.ts";
import type { Database } from "../../storage/database.ts";
import { insertIfAbsent } from "../../storage/inserts.ts";
import type { DerivedStore } from "../derived-stores.ts";
import { SERVER } from "../events.ts";
import type { Project } from "../project.ts";
import { openView } from "../read/view.ts";
import type { GitService } from "../service.ts";
import type { Comments } from "./comments.ts";
import { CommentStore, trackingOf } from "./store.ts";
import { type Sighting, type Thread, threadOf } from "./thread.ts";

const MAX_PLACING_ROUNDS = 20;

/** Takes comments through purges, forks, deletions and the freeing of history. */
export class CommentLifeCycle implements DerivedStore {
  constructor(
    private readonly service: GitService,
    private readonly database: Database,
    private readonly comments: Comments,
  ) {}

  /** Each place is carried to the head, since the version that it was last seen in may be about to go. */
  async beforeFreeing(project: Project): Promise<void> {
    const view = await this.comments.withPresentPaths(project);
    const store = new CommentStore(this.database, project.id);
    for await (const rows of store.pages()) {
      let threads = rows.map(threadOf);
      for (let round = 0; threads.length > 0 && round < MAX_PLACING_ROUNDS; round++) {
        const placed = await this.comments.place(view, threads);
        const found = placed.filter(({ state }) => state === "found");
        await store.saveTracking(
          found,
          found.map((thread) => ({
            ...thread,
            found: { ...thread.found, seq: view.seq, path: thread.path },
          })),
        );
        threads = placed.filter(({ state }) => state === "pending");
      }
    }
  }

  /** A comment may repeat what its file said, so all of it goes, and not only its quote. */
  async forgetPath(project: Project, path: string): Promise<void> {
    await this.comments.withPresentPaths(project);
    const isPurged = withinAny([path]);
    await this.removeWhere(project, async ({ path, origin, found }) =>
      [path, origin.path, found.path].some(isPurged),
    );
  }

  /** For what `forgetPath` could not see: a comment that was being made, or one in a backup that was being taken. */
  async purge(projectId: string): Promise<void> {
    await this.service.visit(projectId, async (project) => {
      const view = await openView({ project });
      const isPurged = ({ seq, path }: Sighting) =>
        view
          .at(seq)
          .file(path)
          .then((file) => !file, fallBackTo(false, "not-found"));
      await this.removeWhere(
        project,
        async ({ origin, found }) => (await isPurged(origin)) || isPurged(found),
      );
    });
  }

  /** The comments on the changes that are copied, with all their replies. */
  async fork(fromId: string, project: string, _sources: string[], seq: number): Promise<void> {
    let number = 0;
    for await (const rows of new CommentStore(this.database, fromId).pages()) {
      const copies = rows.flatMap((row) => {
        const { origin, found } = threadOf(row);
        if (origin.seq > seq) return [];
        const start = found.seq > seq ? origin : found;
        const name = row.seq > seq ? { path: start.path, seq: start.seq } : {};
        return { ...row, ...name, project, tracking: trackingOf({ found: start }) };
      });
      if (copies.length > 0) await insertIfAbsent(this.database, "comments", copies);
      number = copies.at(-1)?.number ?? number;
    }
    // Comments are ordered by the numbers of their events, so the fork's own must come after these.
    if (number > 0) await insertIfAbsent(this.database, "event_counts", { project, number });
  }

  async delete(project: string): Promise<void> {
    await this.database.deleteFrom("comments").where("project", "=", project).execute();
  }

  private async removeWhere(
    { id, cell }: Project,
    isHit: (thread: Thread) => Promise<boolean>,
  ): Promise<void> {
    for await (const rows of new CommentStore(this.database, id).pages()) {
      const ids: string[] = [];
      for (const row of rows) if (await isHit(threadOf(row))) ids.push(row.id);
      if (ids.length === 0) continue;
      await cell.events.transact(id, async (transaction, emit) => {
        await new CommentStore(transaction, id).remove(ids);
        for (const subject of ids) await emit({ type: "comment.removed", actor: SERVER, subject });
      });
    }
  }
}
