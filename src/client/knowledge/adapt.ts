import type { FileChange } from "../../model/api/changes.ts";
import { CairnError } from "../../model/errors.ts";
import { roleOfFile } from "../../model/wiki/page.ts";
import { withFrontMatter } from "../../model/wiki/page-text.ts";

const MENDED_BY_ADAPTING = ["front-matter", "title", "description", "page-type"];

export const NO_PAGE = "It is no page or attachment.";

/** The same file, as a page if it is a note. */
export function adapted(file: FileChange): FileChange {
  return file.text === undefined || roleOfFile(file.path) !== "page"
    ? file
    : { ...file, text: withFrontMatter(file.path, file.text) };
}

/** Says so where adapting would get a folder past a refusal. */
export function suggestAdapting(thrown: unknown): unknown {
  const error = CairnError.from(thrown);
  if (!error.violations?.some(({ rule }) => MENDED_BY_ADAPTING.includes(rule))) return thrown;
  const hint =
    "Run it again with --adapt: notes then get a title and a description as they come in, and files that are no pages are left out. The folder stays as it is.";
  return new CairnError(error.code, error.message, { ...error.toJSON(), hint });
}
