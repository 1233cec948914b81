import pMap from "p-map";
import { contractError } from "../model/contract.ts";
import type { Violation } from "../model/errors.ts";
import { type Difference, SYMLINK } from "../model/version.ts";
import type { BlobSource } from "../service/accept/staged-blobs.ts";
import type { ChangeToCheck } from "../service/plugin.ts";
import type { LookUpCitations } from "./citations.ts";
import { roleOfFile } from "./pages/file-role.ts";
import { type Citation, citationKey, formatCitation, type PageProblem } from "./pages/marks.ts";
import { parsePage } from "./pages/page.ts";

interface CheckedFile {
  path: string;
  problems: PageProblem[];
  citations: Citation[];
}

export const DEFAULT_MAX_PAGE_BYTES = 256 * 1024;
const AT_ONCE = { concurrency: 32 };
const MAX_PROJECTS_CITED = 100;
const STARTS_WITH = "Start each page with the lines `---`, `title: …`, `description: …` and `---`.";
const HINTS: Record<string, string> = {
  "front-matter": STARTS_WITH,
  title: STARTS_WITH,
  description: STARTS_WITH,
  evidence:
    "Cite a file as it was at a change that `cairn log PATH` shows, with a token that reaches its project too.",
  link: "Close the link, or put a backslash before brackets that are no link.",
};

/** Refuses a change whose files are not valid pages or attachments, or that cites what its writer cannot read. */
export async function checkPages(change: ChangeToCheck, lookUp: LookUpCitations): Promise<void> {
  const { differences, blobs } = change;
  const files = await pMap(differences, (difference) => checkFile(difference, change), AT_ONCE);
  const added = await addedCitations(files, differences, blobs);
  if (new Set(added.map(({ cited }) => cited.project.toLowerCase())).size > MAX_PROJECTS_CITED) {
    const detail = `one change may cite ${MAX_PROJECTS_CITED} projects`;
    throw contractError([{ path: "", rule: "evidence", detail }], "Submit the pages in parts.");
  }
  const standings = (await lookUp(added.map(({ cited }) => cited))).map(({ standing }) => standing);
  for (const [index, { file, cited }] of added.entries()) {
    if (standings[index] !== "unknown" && standings[index] !== "lost") continue;
    const detail = `${formatCitation(cited)} names no file that this token can read`;
    file.problems.push({ line: cited.line, rule: "evidence", detail });
  }
  const violations = files.flatMap(({ path, problems }) =>
    problems.map(
      (problem): Violation => ({
        path,
        ...problem,
        detail: `line ${problem.line}, ${problem.rule}: ${problem.detail}`,
      }),
    ),
  );
  if (violations.length > 0)
    throw contractError(
      violations,
      HINTS[violations[0]?.rule ?? ""] ?? "Fix the lines named, then try again.",
    );
}

async function checkFile(
  { path, after }: Difference,
  { blobs, contract }: ChangeToCheck,
): Promise<CheckedFile> {
  const role = roleOfFile(path);
  const refuse = (rule: string, detail: string) => ({
    path,
    problems: [{ line: 1, rule, detail }],
    citations: [],
  });
  if (!after || (role && role !== "page")) return { path, problems: [], citations: [] };
  if (!role || after.mode === SYMLINK)
    return refuse("page-type", "a knowledge project holds pages in .md files, and their attachments");
  const { maxPageBytes = DEFAULT_MAX_PAGE_BYTES } = contract;
  const { pointer, size: blobSize } = await blobs.blobFacts(after.oid);
  const size = pointer?.size ?? blobSize;
  if (size > maxPageBytes)
    return refuse("maxPageBytes", `${size} bytes is over ${maxPageBytes}; split the page`);
  if (pointer) return refuse("page-type", "a page is text within maxTextBytes; save it as UTF-8, not UTF-16");
  const { problems, citations } = parsePage((await blobs.read(after.oid)).toString());
  return { path, problems, citations };
}

/** The citations that are new in this change. One that only moves, within its page or to another, is not new. */
async function addedCitations(files: CheckedFile[], differences: Difference[], blobs: BlobSource) {
  const written = files.flatMap((file) => file.citations.map((cited) => ({ file, cited })));
  if (written.length === 0) return [];
  const keysBefore = async ({ path, before }: Difference) =>
    before && roleOfFile(path) === "page"
      ? parsePage((await blobs.read(before.oid)).toString()).citations.map(citationKey)
      : [];
  const old = new Set((await pMap(differences, keysBefore, AT_ONCE)).flat());
  return written.filter(({ cited }) => !old.has(citationKey(cited)));
}
