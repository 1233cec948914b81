import type { ProposalNews } from "./proposal-news.ts";

/** Every error code, with its HTTP status and the CLI's exit code. */
export const ERROR_CODES = {
  failed: { status: 500, exit: 1, title: "Failed" },
  damaged: { status: 500, exit: 1, title: "Damaged in storage" },
  "not-found": { status: 404, exit: 1, title: "Not found" },
  exists: { status: 409, exit: 1, title: "Already exists" },
  diverged: { status: 409, exit: 1, title: "Another history" },
  invalid: { status: 400, exit: 2, title: "Invalid request" },
  conflict: { status: 409, exit: 3, title: "Conflict" },
  "stale-base": { status: 409, exit: 3, title: "Stale base" },
  unauthorized: { status: 401, exit: 4, title: "Not signed in" },
  forbidden: { status: 403, exit: 4, title: "Not allowed" },
  contract: { status: 422, exit: 5, title: "Against the contract" },
  unavailable: { status: 503, exit: 6, title: "Try later" },
  proposed: { status: 202, exit: 7, title: "Proposed" },
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

/** One place that both sides changed, with what each version has there. Null stands for nothing. */
export interface Clash {
  /** In a reader's words, such as `row "Leases", column Status`. */
  where: string;
  base: string | null;
  theirs: string | null;
  mine: string | null;
}

/** A later change that is in the way of an undo. */
export interface Blocker {
  seq: number;
  actor: string;
  /** The first line. */
  message: string;
}

export interface Conflict {
  path: string;
  reason: string;
  clashes?: Clash[];
  /** How many more clashes the file has than the reply has room for. */
  moreClashes?: number;
  /** The name that the others gave the file. Its clashes are there. */
  movedTo?: string;
  /** For an undo. Newest first, which is the order to undo them in. */
  blockedBy?: Blocker[];
  /** In a checkout: the files that hold the other versions. */
  base?: string;
  theirs?: string;
  merged?: string;
}

export interface Violation {
  path: string;
  /** In a page of a knowledge project. */
  line?: number;
  rule: string;
  detail: string;
}

/** What an error carries besides its cause. */
interface ErrorData {
  /** The next step, as a command where there is one. */
  hint: string;
  /** Replaces the code's usual HTTP status. */
  status?: number;
  conflicts?: Conflict[];
  violations?: Violation[];
  head?: { seq: number; commit: string | null };
  /** The files that a sync changed before it met conflicts. */
  incoming?: string[];
  /** The edited files that a submit would have saved, but for conflicts in others. */
  heldBack?: string[];
  /** The id of the proposal that the change has become. */
  proposal?: string;
  /** What a checkout that met conflicts has learned of its proposals. */
  proposals?: ProposalNews[];
}

/** An RFC 9457 problem: how an error travels over HTTP and how `--json` prints it. */
export interface Problem extends ErrorData {
  type: string;
  title: string;
  status: number;
  code: ErrorCode;
  detail: string;
}

/** The one error type of every layer. */
export class CairnError extends Error {
  override readonly name = "CairnError";
  readonly hint: string;
  readonly status: number;
  readonly conflicts?: Conflict[];
  readonly violations?: Violation[];
  readonly head?: ErrorData["head"];
  readonly incoming?: string[];
  readonly heldBack?: string[];
  readonly proposal?: string;
  readonly proposals?: ProposalNews[];

  constructor(
    readonly code: ErrorCode,
    detail: string,
    data: ErrorData & { cause?: unknown },
  ) {
    super(detail, data.cause === undefined ? undefined : { cause: data.cause });
    this.hint = data.hint;
    this.status = data.status ?? ERROR_CODES[code].status;
    this.conflicts = data.conflicts;
    this.violations = data.violations;
    this.head = data.head;
    this.incoming = data.incoming;
    this.heldBack = data.heldBack;
    this.proposal = data.proposal;
    this.proposals = data.proposals;
  }

  toJSON(): Problem {
    const { code, status, message, hint, conflicts, violations, head, incoming, heldBack } = this;
    const title = ERROR_CODES[code].title;
    return {
      type: `urn:cairn:${code}`,
      title,
      status,
      code,
      detail: message,
      hint,
      conflicts,
      violations,
      head,
      incoming,
      heldBack,
      proposal: this.proposal,
      proposals: this.proposals,
    };
  }

  /** Gives any thrown value a code and a next step. */
  static from(error: unknown): CairnError {
    if (error instanceof CairnError) return error;
    // The command line and the server are bundled apart, so each has a class of its own.
    if (error instanceof Error && error.name === "CairnError") return error as CairnError;
    const detail = error instanceof Error ? error.message : String(error);
    if (/ENOSPC|EDQUOT|No space left|disk is full|quota exceeded|out of disk ?space/i.test(detail)) {
      const hint = "Free some disk space, then try again.";
      return new CairnError("unavailable", "The disk is full.", { hint, cause: error });
    }
    if (error instanceof Error && "syscall" in error && error.syscall === "uv_cwd") {
      const hint = "Move to another with `cd`.";
      return new CairnError("failed", "The current folder is gone, or closed to you.", {
        hint,
        cause: error,
      });
    }
    return new CairnError("failed", detail, { hint: "Fix the cause, then try again.", cause: error });
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** Whether a thing is not there, or is a project that the caller may not see. */
export function isAbsent(error: unknown): boolean {
  return hasCode(error, "not-found", "forbidden") && (error as CairnError).status === 404;
}

/** Names the first few items, for messages that must stay short. */
export function firstFew(items: string[], count = 3): string {
  const rest = items.length - count;
  return items.slice(0, count).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** For a `catch`: an error with one of these codes gives `value`, and any other is thrown on. */
export function fallBackTo<T>(value: T, ...codes: string[]): (error: unknown) => T {
  return (error) => {
    if (hasCode(error, ...codes)) return value;
    throw error;
  };
}

/** A failure that is expected to pass by itself. */
export function unavailable(detail: string, data: { cause?: unknown; status?: number } = {}): CairnError {
  return new CairnError("unavailable", detail, { hint: "Try again shortly.", ...data });
}
