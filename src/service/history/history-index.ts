import { KeyedMutex } from "../../jobs/keyed-mutex.ts";
import type { Database } from "../../storage/database.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import type { DerivedStore } from "../derived-stores.ts";
import type { Project } from "../project.ts";
import type { ProjectView } from "../read/view.ts";
import { extendIndex, forgetIndex } from "./index-writer.ts";
import { Past } from "./past.ts";
import { Timeline } from "./timeline.ts";

/** Finds changes by path, actor, run and time. It is derived from the outbox, behind the writers' backs. */
export class HistoryIndex implements DerivedStore {
  readonly follower = {
    name: "history",
    catchUp: ({ project, head }: ProjectView) => this.extend(project, head),
  };
  private readonly mutex = new KeyedMutex();

  constructor(private readonly database: Database) {}

  /** The history up to a view. Whatever the follower has not reached yet is indexed first. */
  async timeline(view: ProjectView): Promise<Timeline> {
    await this.extend(view.project, view.head);
    return new Timeline(this.database, new Past(view));
  }

  /** The next query builds the index again. */
  purge(projectId: string): Promise<void> {
    return forgetIndex(this.database, projectId);
  }

  delete(projectId: string): Promise<void> {
    return forgetIndex(this.database, projectId);
  }

  /** Callers take turns, so that no work is done twice. */
  private extend(project: Project, head: Head): Promise<void> {
    return this.mutex.run(project.id, () => extendIndex(this.database, project, head));
  }
}
