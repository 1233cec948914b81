import type { Database } from "../../storage/database.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import { Follower } from "../follower.ts";
import type { Project } from "../project.ts";
import type { ProjectView } from "../read/view.ts";
import type { GitService } from "../service.ts";
import { extendIndex, forgetIndex } from "./index-writer.ts";
import { Past } from "./past.ts";
import { Timeline } from "./timeline.ts";

/** Finds changes by path, actor, run and time. It is derived from the outbox, behind the writers' backs. */
export class HistoryIndex {
  private readonly database: Database;
  private readonly follower: Follower;
  private readonly extending = new Map<string, Promise<void>>();

  constructor(service: GitService, database: Database) {
    this.database = database;
    this.follower = new Follower(service, "history", (project, _since, head) => this.extend(project, head));
  }

  /** The history up to a view. Whatever the follower has not reached yet is indexed first. */
  async timeline(view: ProjectView): Promise<Timeline> {
    await this.extend(view.project, view.head);
    return new Timeline(this.database, new Past(view));
  }

  /** Call it after a project's rows have been removed or rewritten. The next query builds the index again. */
  forgetProject(projectId: string): Promise<void> {
    return forgetIndex(this.database, projectId);
  }

  close(): Promise<void> {
    return this.follower.close();
  }

  /** Callers take turns, so that no work is done twice. */
  private extend(project: Project, head: Head): Promise<void> {
    const work = () => extendIndex(this.database, project, head);
    const turn = (this.extending.get(project.id)?.then(work, work) ?? work()).finally(() => {
      if (this.extending.get(project.id) === turn) this.extending.delete(project.id);
    });
    this.extending.set(project.id, turn);
    return turn;
  }
}
