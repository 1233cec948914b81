import { hasCode } from "../model/errors.ts";
import type { Head } from "../storage/ledger/ledger.ts";
import { ANY_PROJECT } from "./cell.ts";
import type { Project } from "./project.ts";
import type { GitService } from "./service.ts";

/** Must cope with being given the same changes twice: the cursor moves only after it returns. */
type CatchUp = (project: Project, since: number, head: Head) => Promise<void>;

/** Lets a burst of changes be read as one, off the writers' path. */
const GATHER_MS = 200;
const POLL_MS = 5000;

/** Follows every project's outbox from a durable cursor. */
export class Follower {
  private readonly service: GitService;
  private readonly name: string;
  private readonly catchUp: CatchUp;
  private readonly behind = new Set<string>();
  private readonly poll?: NodeJS.Timeout;
  private gathering?: NodeJS.Timeout;
  private working: Promise<void> = Promise.resolve();

  constructor(service: GitService, name: string, catchUp: CatchUp) {
    this.service = service;
    this.name = name;
    this.catchUp = catchUp;
    service.followers.add(name);
    if (!service.cell.isWorker) return;
    service.cell.headMoves.on(ANY_PROJECT, this.notice);
    this.poll = setInterval(() => this.inTurn(() => this.look()), POLL_MS).unref();
    this.inTurn(() => this.look());
  }

  async close(): Promise<void> {
    this.service.cell.headMoves.off(ANY_PROJECT, this.notice);
    clearInterval(this.poll);
    await this.working;
    clearTimeout(this.gathering);
  }

  private readonly notice = (projectId: string): void => {
    this.behind.add(projectId);
    this.gathering ??= setTimeout(() => this.inTurn(() => this.work()), GATHER_MS).unref();
  };

  private async look(): Promise<void> {
    for (const projectId of await this.service.cell.ledger.projectsAheadOf(this.name)) this.notice(projectId);
  }

  private async work(): Promise<void> {
    const projectIds = [...this.behind];
    this.behind.clear();
    this.gathering = undefined;
    for (const projectId of projectIds) await this.follow(this.service.project(projectId)).catch(this.report);
  }

  private async follow(project: Project): Promise<void> {
    const { ledger } = this.service.cell;
    const [head, since] = await Promise.all([project.head(), ledger.cursor(project.id, this.name)]);
    if (since >= head.seq) return;
    await this.catchUp(project, since, head);
    await ledger.moveCursor(project.id, this.name, head.seq);
  }

  private inTurn(job: () => Promise<void>): void {
    this.working = this.working.then(job).catch(this.report);
  }

  /** The next poll tries again. A project that is not found has been deleted. */
  private readonly report = (error: unknown): void => {
    if (!hasCode(error, "not-found"))
      this.service.cell.log.warn({ err: error, follower: this.name }, "following failed");
  };
}
