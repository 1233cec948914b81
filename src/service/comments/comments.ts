import { LRUCache } from "lru-cache";
import type { CommentPage, commentEndpoints, NewComment } from "../../api/comments.ts";
import type { Query } from "../../api/endpoint.ts";
import type { Comment, CommentSummary } from "../../model/schemas/comments.ts";
import type { Database } from "../../storage/database.ts";
import type { HistoryIndex } from "../history/history-index.ts";
import type { Project } from "../project.ts";
import { openView, ProjectView } from "../read/view.ts";
import { findAnchor } from "./anchors.ts";
import { begin, carryOn, newMessage, type Speaker } from "./discussion.ts";
import { isAheadOf, Placement } from "./placement.ts";
import { CommentStore } from "./store.ts";
import { inBrief, type Placed, type Thread, toComment } from "./thread.ts";
import type { VersionTexts } from "./versions.ts";

/** What syncs were last told, as of the event `event` and the change `seq`. */
interface KnownSummary {
  event: number;
  seq: number;
  open: number;
  placed: Placed[];
  files: string;
}

const PLACING_MS = 5000;
/** A page ends early once its threads hold this many characters. */
const MAX_PAGE_SIZE = 4_000_000;
const SUMMARY_COMMENTS = 5;
const MAX_TRIES = 3;
const MAX_CHANGES_SCANNED = 20;

/** A cell's comments. Their places are worked out when they are read, so that no change waits for that. */
export class Comments {
  /** By project. */
  private readonly lastSummaries = new LRUCache<string, KnownSummary>({ max: 1000 });

  constructor(
    private readonly database: Database,
    private readonly history: HistoryIndex,
    private readonly texts: VersionTexts,
  ) {}

  async add(speaker: Speaker, { path, text, at, ...anchor }: NewComment): Promise<Comment> {
    const { project } = speaker;
    const message = await newMessage(speaker, text);
    // For a repeat, the quote may be gone by now.
    if (!(await this.storeOf(project).find(message.id)))
      await begin(speaker, message, await findAnchor(await openView(speaker, at), this.texts, path, anchor));
    return this.get(project, message.id);
  }

  /** With `text`, that is a reply. */
  async carryOn(speaker: Speaker, id: string, outcome: "open" | "resolved", text?: string): Promise<Comment> {
    const message = text === undefined ? undefined : await newMessage(speaker, text);
    await carryOn(speaker, await this.withPresentPaths(speaker.project), id, outcome, message);
    return this.get(speaker.project, id);
  }

  async get(project: Project, id: string): Promise<Comment> {
    for (let tries = 1; ; tries++) {
      const view = await this.withPresentPaths(project);
      const thread = await this.storeOf(project).get(id);
      if (!isAheadOf(view, thread) || tries === MAX_TRIES)
        return toComment((await this.place(view, [thread]))[0] as Placed);
    }
  }

  async list(project: Project, query: Query<typeof commentEndpoints.listComments>): Promise<CommentPage> {
    const view = await this.withPresentPaths(project);
    const store = this.storeOf(project);
    const rows = await store
      .matching(query)
      .select(["id", "number", "size"])
      .where("number", ">", query.after ?? 0)
      .orderBy("number")
      .limit(query.limit + 1)
      .execute();
    let room = MAX_PAGE_SIZE;
    const page = rows.slice(0, query.limit).filter(({ size }) => {
      room -= size;
      return room + size > 0;
    });
    const placed = await this.place(view, await store.threads(page.map(({ id }) => id)));
    const next = rows.length > page.length ? page.at(-1)?.number : undefined;
    return { seq: view.seq, comments: placed.map(toComment), total: await store.count(query), next };
  }

  async summary(project: Project, path?: string): Promise<CommentSummary> {
    if ((await project.cell.events.head(project.id)) === 0) return summaryOf(0, []);
    const view = await this.withPresentPaths(project);
    const store = this.storeOf(project);
    return summaryOf(
      await store.count({ path }),
      await this.place(view, await store.latestOpen(path, SUMMARY_COMMENTS)),
    );
  }

  /** For a sync or a submit. It costs one small query until a comment, or the file of one that it shows, changes. */
  async summaryForSync(project: Project): Promise<CommentSummary | undefined> {
    const event = await project.cell.events.head(project.id);
    if (event === 0) return undefined;
    const store = this.storeOf(project);
    let last = this.lastSummaries.get(project.id);
    if (last?.event !== event) last = { event, open: await store.count({}), placed: [], files: "?", seq: 0 };
    const view = new ProjectView({ project }, project.lastSeen ?? (await project.head()));
    if (last.open > 0 && last.files !== (await filesOf(view, last.placed))) {
      const present = (await mayHaveMoved(view, last)) ? await this.withPresentPaths(project) : view;
      const placed = await this.place(present, await store.latestOpen(undefined, SUMMARY_COMMENTS), true);
      last = { ...last, placed, files: await filesOf(present, placed) };
      // The next sync finds what this one could not wait for.
      const pending = placed.filter(({ state }) => state === "pending");
      if (pending.length > 0) this.placeLater(present, pending);
    }
    this.lastSummaries.set(project.id, { ...last, seq: view.seq });
    return last.open > 0 ? summaryOf(last.open, last.placed) : undefined;
  }

  /** Opens the head, once every thread has the name that its file has there. */
  async withPresentPaths(project: Project): Promise<ProjectView> {
    const view = await openView({ project });
    if ((await project.cell.events.head(project.id)) > 0)
      await this.storeOf(project).followRenames(await this.history.timeline(view));
    return view;
  }

  async place(view: ProjectView, threads: Thread[], isBrief?: true): Promise<Placed[]> {
    const effort = isBrief ? { isBrief } : { untilMs: Date.now() + PLACING_MS };
    const placed = await new Placement(view, this.texts, effort).place(threads);
    if (!isBrief) await this.storeOf(view.project).saveTracking(threads, placed);
    return placed;
  }

  private placeLater(view: ProjectView, threads: Thread[]): void {
    const { id, cell } = view.project;
    this.place(view, threads).then(
      () => this.lastSummaries.delete(id),
      (err) => cell.log.warn({ err }, "placing comments failed"),
    );
  }

  private storeOf(project: Project): CommentStore {
    return new CommentStore(this.database, project.id);
  }
}

function summaryOf(openComments: number, placed: Placed[]): CommentSummary {
  return { openComments, comments: placed.map(toComment).map(inBrief) };
}

/** A rename touches two paths, so a lone edit need not wait for the index of renames. */
async function mayHaveMoved(
  { project, seq }: ProjectView,
  { placed, seq: since }: KnownSummary,
): Promise<boolean> {
  const limit = seq - since;
  if (placed.length === 0 || limit <= 0 || limit > MAX_CHANGES_SCANNED) return true;
  const changes = await project.cell.ledger.changes(project.id, { since, limit });
  return changes.some(({ paths }) => paths.length > 1 && placed.some(({ path }) => paths.includes(path)));
}

/** Changes when the file of any of the threads does. */
async function filesOf(view: ProjectView, threads: Thread[]): Promise<string> {
  const versions = await Promise.all(threads.map(({ path }) => view.file(path)));
  return versions.map((version) => version?.oid).join();
}
