import { z } from "zod";
import { Count, Done, Limit, NextPage, PageQuery, Seq, Text } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";

export const Standing = z
  .enum(["current", "changed", "deleted", "lost", "unknown"])
  .describe(
    "What became of the cited file. `lost` is a version that the project does not hold, as after a purge. `unknown` is a project that is gone, out of reach, or closed to the caller",
  );
export type Standing = z.infer<typeof Standing>;

export const MAX_EVIDENCE_ASKED = 1000;

export const EvidenceRequest = z.strictObject({
  files: z.array(z.strictObject({ seq: Seq, path: Text })).max(MAX_EVIDENCE_ASKED),
});
export type EvidenceRequest = z.infer<typeof EvidenceRequest>;

export const EvidenceReply = z.object({ standings: z.array(Standing) });
export type EvidenceReply = z.infer<typeof EvidenceReply>;

export const PageEntry = z.object({
  path: z.string(),
  title: z.string(),
  description: z.string(),
  aliases: z.array(z.string()),
});
export type PageEntry = z.infer<typeof PageEntry>;

export const PageList = z.object({
  seq: Seq,
  total: z.int(),
  pages: z.array(PageEntry),
  next: NextPage,
});
export type PageList = z.infer<typeof PageList>;

export const PageCitation = z.object({
  project: z.string(),
  seq: Seq,
  path: z.string(),
  line: z.int(),
  standing: Standing,
  renamedTo: z.string().optional().describe("The cited project's name, if it has another by now"),
});
export type PageCitation = z.infer<typeof PageCitation>;

export const WikiPage = PageEntry.extend({
  seq: Seq.describe("The base for an edit of `text`"),
  text: z.string(),
  links: z.array(
    z.object({ target: z.string(), path: z.string().nullable().describe("Null until it is written") }),
  ),
  backlinks: z.array(PageEntry.pick({ path: true, title: true })),
  citations: z.array(PageCitation),
});
export type WikiPage = z.infer<typeof WikiPage>;

export const WikiIndex = z.object({
  seq: Seq,
  total: z.int(),
  shown: z.int().describe("When not all pages fit, those with the most backlinks are shown"),
  text: z.string().describe("A line of Markdown for each page"),
});
export type WikiIndex = z.infer<typeof WikiIndex>;

export const MissingPage = z.object({ target: z.string(), from: z.array(z.string()) });
export type MissingPage = z.infer<typeof MissingPage>;

export const StaleCitation = PageCitation.extend({ page: z.string() });
export type StaleCitation = z.infer<typeof StaleCitation>;

export const WikiReport = z.object({
  seq: Seq,
  orphans: z.array(z.string()).describe("Pages that no other page links to"),
  missing: z.array(MissingPage).describe("What is linked to, but not yet written"),
  stale: z.array(StaleCitation).describe("Only among the projects that the caller may read"),
  totals: z.object({ orphans: z.int(), missing: z.int(), stale: z.int() }),
});
export type WikiReport = z.infer<typeof WikiReport>;

export const DerivedFile = z.object({
  name: z.string(),
  version: z.string(),
  text: z.string().optional().describe("All of it: a heading, an empty line and sorted lines"),
  patch: z
    .object({ removed: z.array(z.string()), added: z.array(z.string()) })
    .optional()
    .describe("Or the lines to take from the version that is held, where it has them, and those to sort in"),
});
export type DerivedFile = z.infer<typeof DerivedFile>;

export const DerivedRequest = z.strictObject({
  held: z.record(z.string(), z.string()).describe("The version of each file that the checkout has"),
  recheck: z.boolean().optional().describe("Also look again at what depends on other projects"),
});
export type DerivedRequest = z.infer<typeof DerivedRequest>;

export const DerivedReply = z.object({ files: z.array(DerivedFile) });

export const CuratorCursor = z.strictObject({
  step: Seq.describe("How many batches have been read"),
  seq: Seq.describe("The last change that has been read in full"),
  partly: z
    .strictObject({ seq: Seq, after: Text.max(8192) })
    .optional()
    .describe("The changes up to this seq have been read up to this path"),
});
export type CuratorCursor = z.infer<typeof CuratorCursor>;

export const CuratorFailure = z.strictObject({
  step: Seq.describe("That of the cursor before the batch"),
  reason: Text.max(1000),
  pauseMs: z.int().min(1).describe("How long to wait after a first failure"),
});
export type CuratorFailure = z.infer<typeof CuratorFailure>;

export const WikiSource = z.object({
  id: z.string(),
  name: z.string(),
  cursor: CuratorCursor.optional().describe("Absent for a caller who may not read the source"),
  run: z
    .string()
    .optional()
    .describe("The run of the change that takes in the next batch; it comes with `cursor`"),
  failure: z
    .string()
    .optional()
    .describe("Why the last try of `cairn curate --watch`, or of a server with the role `curator`, failed"),
  waiting: z
    .literal(true)
    .optional()
    .describe("The pause after a failure is not over, or a server's curator is at work on it"),
});
export type WikiSource = z.infer<typeof WikiSource>;

const WIKI = `${PROJECT}/wiki`;
const SOURCE = `${WIKI}/sources/{name}`;

export const wikiEndpoints = {
  wikiIndex: {
    method: "GET",
    path: `${WIKI}/index`,
    needs: "read",
    summary: "Read a knowledge project's index, within a size",
    query: z.object({ characters: Count.default(20_000).describe("At most this many; 20,000 by default") }),
    reply: WikiIndex,
    sdk: "project.wiki.index",
  },

  listWikiPages: {
    method: "GET",
    path: `${WIKI}/pages`,
    needs: "read",
    summary: "List the pages, with their titles and descriptions",
    query: PageQuery.extend({ after: z.string().optional().describe("The `next` of the page before") }),
    reply: PageList,
    sdk: "project.wiki.pages",
  },

  readWikiPage: {
    method: "GET",
    path: `${WIKI}/pages/{path}`,
    needs: "read",
    summary: "Read a page, with its links, backlinks and citations",
    description: "In place of its path, a page may be named as in a link: by file name, alias or title.",
    reply: WikiPage,
    sdk: "project.wiki.page",
  },

  wikiReport: {
    method: "GET",
    path: `${WIKI}/report`,
    needs: "read",
    summary: "List orphans, missing pages and stale citations",
    query: z.object({ limit: Limit.default(100).describe("For each of the lists") }),
    reply: WikiReport,
    sdk: "project.wiki.report",
  },

  derivedFiles: {
    method: "POST",
    repeat: "safe",
    path: `${WIKI}/derived`,
    needs: "read",
    summary: "Get the index and the reports as files, for a checkout",
    body: DerivedRequest,
    reply: DerivedReply,
  },

  checkEvidence: {
    method: "POST",
    repeat: "safe",
    path: `${PROJECT}/evidence`,
    needs: "read",
    summary: "Ask whether files are still what they were at some seq",
    body: EvidenceRequest,
    maxBodyBytes: 8 * 1024 ** 2,
    reply: EvidenceReply,
  },

  listSources: {
    method: "GET",
    path: `${WIKI}/sources`,
    needs: "read",
    servedBy: "control",
    summary: "List the projects that the curator follows",
    description: "Only owners see those that they cannot read.",
    reply: z.object({ sources: z.array(WikiSource) }),
  },

  addSource: {
    method: "PUT",
    path: SOURCE,
    needs: "owner",
    servedBy: "control",
    summary: "Have the curator follow a project",
    description: "Needs an owner of both projects, since the wiki's readers will see what the source holds.",
    reply: Done,
    sdk: "project.wiki.addSource",
  },

  removeSource: {
    method: "DELETE",
    path: SOURCE,
    needs: "token",
    summary: "Stop following a project",
    description: "Needs an owner of either project, who need not have access to the other.",
    reply: Done,
    sdk: "project.wiki.removeSource",
  },

  listFollowers: {
    method: "GET",
    path: `${WIKI}/followers`,
    needs: "owner",
    servedBy: "control",
    summary: "List the knowledge projects that have this project as a source",
    reply: z.object({ followers: z.array(z.string()) }),
  },

  moveSourceCursor: {
    method: "PUT",
    path: `${SOURCE}/cursor`,
    needs: "write",
    servedBy: "control",
    summary: "Move the curator's cursor on by one batch",
    description: "Does nothing unless `step` is one more than it was.",
    body: CuratorCursor,
    reply: Done,
    sdk: "project.wiki.moveCursor",
  },

  reportSourceFailure: {
    method: "PUT",
    path: `${SOURCE}/failure`,
    needs: "write",
    servedBy: "control",
    summary: "Report that the curator failed on a batch",
    description: "The source then waits. Each further failure doubles the pause, up to an hour.",
    body: CuratorFailure,
    reply: Done,
    sdk: "project.wiki.reportFailure",
  },
} as const satisfies Endpoints;
