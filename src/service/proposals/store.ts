import { actorKey } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import { MAX_OPEN_PROPOSALS } from "../../model/proposals.ts";
import type { Proposal, ProposalStatus } from "../../model/schemas/proposals.ts";
import { type Database, inBatches } from "../../storage/database.ts";
import { insert, insertIfAbsent, upsert } from "../../storage/inserts.ts";
import type { SubmissionId } from "../../storage/ledger/ledger.ts";
import { type Events, forgetEvents, type NewEvent } from "../events.ts";
import { Holds } from "./holds.ts";

export interface StoredProposal extends Proposal {
  /** 0 until it is stored. */
  version: number;
  checkout?: string;
  /** The large file that holds its `Content`. A closed proposal's is collected in time. */
  content?: Pointer;
  /** For an undo, the changes that it takes back. */
  undoes?: number[];
  /** Set from before these paths are submitted until the outcome is recorded. */
  claim?: { paths: string[]; isStopping?: true };
}

export interface ProposalFilter {
  status?: ProposalStatus;
  author?: string;
  run?: string;
  isClaimed?: true;
}

export interface SaveOptions {
  event?: NewEvent;
  /** The submission that made this revision, so that a repeat finds it. */
  request?: SubmissionId;
  /** Removes the proposal's earlier events. */
  forgetsEvents?: boolean;
}

/** A proposal's place in a list. */
export type Place = Pick<Proposal, "time" | "id">;

const ROWS_PER_PAGE = 200;

/** Proposals' rows. Every write is a compare-and-swap on one row, in a transaction with its event and its holds. */
export class ProposalStore {
  readonly holds: Holds;

  constructor(
    private readonly database: Database,
    private readonly events: Events,
  ) {
    this.holds = new Holds(database);
  }

  async get(project: string, id: string): Promise<StoredProposal | undefined> {
    const row = await this.rowsOf(project).select("details").where("id", "=", id).executeTakeFirst();
    return row && JSON.parse(row.details);
  }

  /** Newest first. */
  async *list(project: string, filter: ProposalFilter = {}, after?: Place): AsyncGenerator<StoredProposal> {
    let all = this.rowsOf(project).select("details").orderBy("created_at", "desc").orderBy("id", "desc");
    if (filter.status) all = all.where("status", "=", filter.status);
    if (filter.author) all = all.where("author", "=", filter.author);
    if (filter.run) all = all.where("run", "=", filter.run);
    if (filter.isClaimed) all = all.where("is_claimed", "=", 1);
    const before = ({ time, id }: Place) =>
      all.where(({ eb, refTuple, tuple }) =>
        eb(refTuple("created_at", "id"), "<", tuple(Date.parse(time), id)),
      );
    for (let last = after; ; ) {
      const rows = await (last ? before(last) : all).limit(ROWS_PER_PAGE).execute();
      const page = rows.map(({ details }): StoredProposal => JSON.parse(details));
      yield* page;
      if (page.length < ROWS_PER_PAGE) return;
      last = page.at(-1);
    }
  }

  openIn(project: string, checkout: string) {
    const open = this.rowsOf(project).where("checkout", "=", checkout).where("status", "=", "open");
    return open.select(["id", "revision", "is_claimed"]).execute();
  }

  /** Stores `next` in place of the version that it was made from. Undefined when another write came first. */
  save(
    project: string,
    next: StoredProposal,
    { event, request, forgetsEvents }: SaveOptions = {},
  ): Promise<StoredProposal | undefined> {
    const saved = { ...next, version: next.version + 1 };
    const { id, revision } = saved;
    return this.events.transact(project, async (transaction, emit) => {
      if (request && (await requested(transaction, project, request.key))) return undefined;
      if (next.version === 0) await requireRoom(transaction, project);
      if (!(await swap(transaction, project, saved))) return undefined;
      await new Holds(transaction).follow(project, saved);
      if (request) {
        const { key: submission, digest } = request;
        await insert(transaction, "proposal_requests", {
          project,
          submission,
          digest,
          proposal: id,
          revision,
        });
      }
      if (saved.status !== "open")
        await transaction
          .deleteFrom("proposal_views")
          .where("project", "=", project)
          .where("proposal", "=", id)
          .execute();
      if (forgetsEvents) await forgetEvents(transaction, project, "proposal", [id]);
      if (event) await emit(event);
      return saved;
    });
  }

  /** What the submission with this key made. */
  requested(project: string, key: string) {
    return requested(this.database, project, key);
  }

  async shownTo(project: string, proposal: string, person: string): Promise<number | undefined> {
    const views = this.database.selectFrom("proposal_views").select("revision");
    return (await views.where((eb) => eb.and({ project, proposal, person })).executeTakeFirst())?.revision;
  }

  /** A part does not show what a revision has changed in the other files, so it never replaces an earlier look. */
  async markShown(project: string, { id, revision }: Proposal, person: string, isWhole: boolean) {
    const row = { project, proposal: id, person, revision };
    if (isWhole)
      await upsert(this.database, "proposal_views", ["project", "proposal", "person"], row, {
        revision,
      }).execute();
    else await insertIfAbsent(this.database, "proposal_views", row);
  }

  /** Adds proposals of another project, or of other storage, as they are. */
  async insertCopies(project: string, proposals: StoredProposal[]): Promise<void> {
    for (const batch of inBatches(proposals, ROWS_PER_PAGE))
      await insertIfAbsent(
        this.database,
        "proposals",
        batch.map((proposal) => rowOf(project, proposal)),
      );
  }

  /** For a backup: what lets retries and decisions carry on after a restore. */
  async copyRequestsAndViews(project: string, target: ProposalStore): Promise<void> {
    for (const table of ["proposal_requests", "proposal_views"] as const) {
      const rows = await this.database.selectFrom(table).selectAll().where("project", "=", project).execute();
      for (const batch of inBatches(rows)) await insertIfAbsent(target.database, table, batch);
    }
  }

  async delete(project: string): Promise<void> {
    for (const table of ["proposals", "proposal_requests", "proposal_views", "proposal_holds"] as const)
      await this.database.deleteFrom(table).where("project", "=", project).execute();
  }

  private rowsOf(project: string) {
    return this.database.selectFrom("proposals").where("project", "=", project);
  }
}

/** A proposal as the API gives it. */
export function toProposal({
  version,
  checkout,
  content,
  undoes,
  claim,
  ...proposal
}: StoredProposal): Proposal {
  return proposal;
}

function requested(database: Database, project: string, submission: string) {
  const requests = database.selectFrom("proposal_requests").select(["digest", "proposal", "revision"]);
  return requests.where((eb) => eb.and({ project, submission })).executeTakeFirst();
}

async function requireRoom(transaction: Database, project: string): Promise<void> {
  const { open } = await transaction
    .selectFrom("proposals")
    .select(({ fn }) => fn.countAll().as("open"))
    .where((eb) => eb.and({ project, status: "open" }))
    .executeTakeFirstOrThrow();
  if (Number(open) < MAX_OPEN_PROPOSALS) return;
  throw new CairnError("invalid", `A project may have ${MAX_OPEN_PROPOSALS} open proposals.`, {
    hint: "Accept, reject or withdraw some first: `cairn proposal list`.",
  });
}

async function swap(transaction: Database, project: string, saved: StoredProposal): Promise<boolean> {
  const row = rowOf(project, saved);
  if (saved.version === 1) return insertIfAbsent(transaction, "proposals", row);
  const { numUpdatedRows } = await transaction
    .updateTable("proposals")
    .set(row)
    .where((eb) => eb.and({ project, id: saved.id, version: saved.version - 1 }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows === 1n;
}

function rowOf(project: string, proposal: StoredProposal) {
  const { id, version, status, revision, time, actor, run, checkout = null, claim } = proposal;
  return {
    project,
    id,
    version,
    status,
    revision,
    created_at: Date.parse(time),
    author: actorKey(actor),
    run,
    checkout,
    is_claimed: claim ? (1 as const) : (0 as const),
    details: JSON.stringify(proposal),
  };
}
