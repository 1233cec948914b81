import { z } from "zod";
import { Change, ChangePage, RunId } from "../model/schemas/changes.ts";
import { Diff } from "../model/schemas/diff.ts";
import { Actor, At, Count, Limit, ProjectPath, querySeq, Seq, Time } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";

export const FolderEntry = z.object({
  path: z.string(),
  kind: z.enum(["file", "folder", "link"]),
  size: z.int().optional().describe("The real size in bytes; a folder has none"),
  large: z.literal(true).optional().describe("A checkout gets it as a pointer"),
  executable: z.literal(true).optional(),
});
export type FolderEntry = z.infer<typeof FolderEntry>;

export const Listing = z.object({
  seq: Seq,
  entries: z.array(FolderEntry),
  next: z.string().optional().describe("Pass as `after`, with `seq` as `at`, for the rest"),
});
export type Listing = z.infer<typeof Listing>;

export const LogEntry = Change.extend({
  files: z.int().describe("How many paths it touched"),
  path: z.string().optional().describe("The name that the path then had"),
  undoneBy: Seq.optional().describe("The change that took it back, unless that has been undone"),
});

export const LogPage = z.object({
  changes: z.array(LogEntry),
  head: Seq,
  next: Seq.optional().describe("Pass as `before` for the rest"),
});
export type LogPage = z.infer<typeof LogPage>;

export const RunSummary = z.object({
  actor: Actor,
  run: z.string().nullable(),
  changes: z.int(),
  undone: z.int().describe("How many of them have been taken back"),
  first: Seq,
  last: Seq,
  time: Time,
  messages: z.array(z.string()).describe("The first lines of the newest few"),
  files: z.int().describe("How many files the changes touched"),
  paths: z.array(z.string()).describe("The few that were touched most often"),
});
export type RunSummary = z.infer<typeof RunSummary>;

const CursorSeq = Seq.describe("The last change that this actor has looked at");

export const CatchUp = ChangePage.extend({ cursor: CursorSeq });
export type CatchUp = z.infer<typeof CatchUp>;

export const Summary = z.object({
  cursor: CursorSeq,
  since: Seq,
  head: Seq,
  runs: z.array(RunSummary).describe("The one that wrote last comes last"),
  omitted: z.int().describe("How many older changes `runs` leaves out"),
  text: z.string().describe("The same in words, for an agent's context"),
});
export type Summary = z.infer<typeof Summary>;

export const BlameLine = z.object({
  line: z.int(),
  seq: Seq.nullable(),
  actor: Actor.nullable(),
  text: z.string(),
  cell: z
    .string()
    .optional()
    .describe("In a workbook each filled cell is a line, and this is its name, such as `Model!B7`"),
});

export const Blame = z.object({
  path: z.string(),
  seq: Seq,
  lines: z.array(BlameLine),
  changes: z.array(Change.omit({ paths: true })).describe("The changes that `lines` names"),
  stoppedAt: Seq.optional().describe("Lines without a seq come from this change or an earlier one"),
  next: z.int().optional().describe("Pass as `after`, with `seq` as `at`, for the rest"),
});
export type Blame = z.infer<typeof Blame>;

export const ActorQuery = ProjectPath.min(1).describe(
  "A person's or an agent's name. `dana/analyst` is the analyst that works for dana",
);

export function withoutEndSlash(path: string): string {
  return path.replace(/(?<=.)\/$/, "");
}

const MAX_DIFF_BYTES = 32 * 1024 ** 2;

const upTo = (most: number, byDefault: number) =>
  Limit.transform((limit) => Math.min(limit, most))
    .default(byDefault)
    .describe(`By default ${byDefault}, at most ${most}`);
const Seen = querySeq("since")
  .optional()
  .describe("The last seq already seen; by default this actor's cursor");
const Scope = ProjectPath.transform(withoutEndSlash).optional().describe("Only this file or folder");
const Instant = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  "must be an ISO 8601 date, or a time with its zone, such as 2026-01-31T09:00:00Z",
);

const listing = {
  method: "GET",
  needs: "read",
  query: z.object({
    at: At,
    after: ProjectPath.optional().describe("The `next` of the page before"),
    limit: upTo(10_000, 1000),
    recursive: z.stringbool().optional().describe("Lists the files at every depth, and no folders"),
    named: ProjectPath.optional().describe(
      "Only entries with one of these names, separated by `/`; letter case and `.md` do not count",
    ),
  }),
  reply: Listing,
} as const;

export const historyEndpoints = {
  listRoot: { ...listing, path: `${PROJECT}/tree`, summary: "List the root folder" },
  listFolder: { ...listing, path: `${PROJECT}/tree/{path}`, summary: "List a folder, with real sizes" },

  matchNames: {
    method: "GET",
    path: `${PROJECT}/names`,
    needs: "read",
    summary: "Find files and folders by name, best first",
    query: z.object({
      q: ProjectPath.max(200).describe("Words that must all be in the path, in any case"),
      limit: upTo(100, 20),
    }),
    reply: Listing,
  },

  catchUp: {
    method: "GET",
    path: `${PROJECT}/catch-up`,
    needs: "read",
    summary: "Read the changes that this actor has not looked at, oldest first",
    description: "Up to 1,000 a page. It moves no cursor.",
    query: z.object({ since: Seen, limit: Limit.optional() }),
    reply: CatchUp,
    sdk: "project.catchUp",
  },

  summarise: {
    method: "GET",
    path: `${PROJECT}/summary`,
    needs: "read",
    summary: "Summarise recent changes by actor and run",
    description: "It moves no cursor.",
    query: z.object({ since: Seen }),
    reply: Summary,
    sdk: "project.summary",
  },

  log: {
    method: "GET",
    path: `${PROJECT}/log`,
    needs: "read",
    summary: "Find changes, newest first",
    description: "A path is followed back through renames.",
    query: z.object({
      path: Scope,
      actor: ActorQuery.optional(),
      run: RunId.optional().describe("Where several actors' runs have this name: the caller's, or else all"),
      from: Instant.optional().describe("At this time or later"),
      until: Instant.optional().describe("Before this time"),
      since: querySeq("since").optional().describe("After this seq"),
      before: querySeq("before").optional().describe("Before this seq"),
      limit: upTo(1000, 50),
      maxPaths: Count.optional().describe("Cuts each change's `paths` to this many"),
    }),
    reply: LogPage,
    sdk: "project.log",
  },

  listDeleted: {
    method: "GET",
    path: `${PROJECT}/deleted`,
    needs: "read",
    summary: "Find deleted files, under the changes that deleted them",
    description:
      "Moved and restored files are left out. A page covers at most 1,000 changes, so it may be empty and still have a `next`.",
    query: z.object({
      path: Scope,
      before: querySeq("before").optional().describe("The `next` of the page before"),
      limit: upTo(1000, 50),
      maxPaths: Count.optional().describe("Cuts each change's `paths` to this many"),
    }),
    reply: LogPage,
    sdk: "project.deleted",
  },

  diff: {
    method: "GET",
    path: `${PROJECT}/diff`,
    needs: "read",
    summary: "Compare two states of the project",
    description: "Documents are compared by their parsed text.",
    query: z.object({
      from: querySeq("from").optional().describe("Like `to`; by default the one before `to`"),
      to: At,
      path: Scope,
      after: ProjectPath.optional().describe("The `next` of the page before"),
      limit: upTo(1000, 100),
      maxBytes: upTo(MAX_DIFF_BYTES, 100_000),
      edits: z.stringbool().optional().describe("`false` leaves out `edits`, and the work of finding them"),
    }),
    reply: Diff,
    sdk: "project.diff",
  },

  blame: {
    method: "GET",
    path: `${PROJECT}/blame/{path}`,
    needs: "read",
    summary: "Find the change that last wrote each line of a file, or cell of a workbook",
    query: z.object({
      at: At,
      after: Count.optional().describe("The number of the last line already seen"),
      limit: upTo(100_000, 1000),
    }),
    reply: Blame,
    sdk: "project.blame",
  },
} as const satisfies Endpoints;
