import { roleOfFile } from "../../knowledge/pages/file-role.ts";
import { readFrontMatter } from "../../knowledge/pages/front-matter.ts";
import { withFrontMatter } from "../../knowledge/pages/page-text.ts";
import { contractError } from "../../model/contract.ts";
import { CairnError } from "../../model/errors.ts";
import type { FileChange } from "../../model/schemas/changes.ts";

const FIXED_BY_ADAPTING = ["front-matter", "title", "description", "page-type"];

export const NOT_A_PAGE = "It is no page or attachment.";

/** Gives a Markdown note the front matter that it lacks. Other files stay as they are. */
export function adapted(file: FileChange): FileChange {
  const { path, text, base64 } = file;
  if (roleOfFile(path) !== "page") return file;
  if (text !== undefined) return { ...file, text: withFrontMatter(path, text) };
  if (base64 === undefined) return file;
  // The note is not UTF-8, so its body is neither read nor touched.
  const bytes = Buffer.from(base64, "base64");
  const front = bytes.toString().slice(0, readFrontMatter(bytes.toString()).bodyStart);
  if (front.includes("\ufffd")) return file;
  const parts = [Buffer.from(withFrontMatter(path, front)), bytes.subarray(Buffer.byteLength(front))];
  return { ...file, base64: Buffer.concat(parts).toString("base64") };
}

/** A refusal of adapted notes, with the line numbers that they have in the folder. */
export function withOriginalLineNumbers(
  thrown: unknown,
  originalOf: (path: string) => FileChange | undefined,
): unknown {
  const { violations, hint } = CairnError.from(thrown);
  if (!violations) return thrown;
  const renumbered = violations.map((violation) => {
    const original = originalOf(violation.path);
    if (!original || violation.line === undefined) return violation;
    const [before, after] = [frontLines(original), frontLines(adapted(original))];
    const line = violation.line > after ? violation.line - after + before : violation.line;
    return { ...violation, line, detail: violation.detail.replace(/^line \d+/, `line ${line}`) };
  });
  return contractError(renumbered, hint);
}

function frontLines({ text, base64 = "" }: FileChange): number {
  const note = text ?? Buffer.from(base64, "base64").toString();
  return note.slice(0, readFrontMatter(note).bodyStart).match(/\r\n?|\n/g)?.length ?? 0;
}

/** Adds a hint to a refusal that `--adapt` would avoid. */
export function suggestAdapting(thrown: unknown): unknown {
  const error = CairnError.from(thrown);
  if (!error.violations?.some(({ rule }) => FIXED_BY_ADAPTING.includes(rule))) return thrown;
  const hint =
    "Run it again with --adapt: notes then get a title and a description as they come in, and files that are no pages are left out. The folder stays as it is.";
  return new CairnError(error.code, error.message, { ...error.toJSON(), hint });
}
