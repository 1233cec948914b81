import { z } from "zod";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { BINARY_EXTENSIONS, endsLinesWithCr } from "../../model/content.ts";
import { isMarkupDocument } from "../../model/document.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { extensionOf } from "../../model/paths.ts";
import { Seq } from "../../model/schemas/fields.ts";
import { CONTENT_CHARS, type Slice, sliceOf } from "../result-size.ts";
import { localEditWarning } from "../session.ts";
import { Path, projectTool } from "../tool.ts";

const FromOne = z.int().min(1).optional();
const MAX_EXCERPT_CHARS = 1_000_000;

const Request = z.object({
  path: Path,
  line: FromOne,
  lines: FromOne,
  column: FromOne,
  page: FromOne,
  raw: z.boolean().optional(),
  at: Seq.optional(),
});
type Request = z.infer<typeof Request>;

export const read = projectTool(
  {
    name: "read",
    description: "Read a file, with its `base`. Documents come as text.",
    effect: "reads",
    input: Request.shape,
  },
  async (target, request) => {
    const localEdit = await localEditWarning(target, request.path);
    const result = await readAny(target.project, request).catch((error) => {
      if (!localEdit || !hasCode(error, "not-found")) throw error;
      throw new CairnError("not-found", localEdit, { hint: "Read it there, or run `cairn submit` first." });
    });
    return { path: request.path, warning: localEdit && `${localEdit} This is the saved version.`, ...result };
  },
);

async function readAny(project: ProjectClient, request: Request): Promise<object> {
  const { path, page, raw } = request;
  const isDocument = BINARY_EXTENSIONS.has(extensionOf(path)) || (isMarkupDocument(path) && !raw);
  if (isDocument || page) return readParsed(project, request);
  return readExact(project, request).catch((error) =>
    hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA", NOT_TEXT)
      ? readParsed(project, request)
      : Promise.reject(error),
  );
}

async function readExact(project: ProjectClient, request: Request): Promise<object> {
  const { seq, size, body } = await project.readStream(request.path, { at: request.at });
  const { text, next } = requireSlice(await sliceOf(decoded(body), request), request);
  // The rest must come from the same version, or `base` would cover lines that were never read.
  return {
    seq,
    base: seq,
    size,
    line: request.line ?? 1,
    next: next && { column: 1, ...next, at: seq },
    text,
  };
}

const NOT_TEXT = "ERR_NOT_TEXT";

/** Lines that end in CR alone are shown as grep counts them. */
async function* decoded(body: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let isCr: boolean | undefined;
  for await (const chunk of body) {
    if (chunk.includes(0)) throw Object.assign(new Error("The file is not text."), { code: NOT_TEXT });
    const text = decoder.decode(chunk, { stream: true });
    isCr ??= endsLinesWithCr(text);
    yield isCr ? text.replace(/\r\n?/g, "\n") : text;
  }
  yield decoder.decode();
}

/** A document's text, or text in another encoding. It has no `base`, since writing it back would damage the file. */
async function readParsed(project: ProjectClient, request: Request): Promise<object> {
  const { path, page, line, column = 1, lines, at } = request;
  // The seq is read first, so that the text is never older than it.
  const { seq } = await project.state();
  const characters = Math.min(column + 2 * CONTENT_CHARS, MAX_EXCERPT_CHARS);
  const excerpt = await project.excerpt(path, { page, line, characters });
  if (at !== undefined && (await project.log({ path, since: at, limit: 1 })).changes.length > 0) {
    throw new CairnError("stale-base", `${JSON.stringify(path)} has changed since change ${at}.`, {
      hint: "Only its newest text can be read: leave out `at`. `diff` shows what changed.",
    });
  }
  const { text, next } = requireSlice(await sliceOf([excerpt.text, "\n"], { column, lines }), request);
  const rest = next
    ? { ...next, line: excerpt.line + next.line - 1 }
    : excerpt.next && { line: excerpt.next };
  return {
    seq,
    parsed: true,
    page: excerpt.page,
    line: excerpt.line,
    next: rest && { column: 1, ...rest, at: seq },
    text,
  };
}

function requireSlice(slice: Slice | undefined, { path, line = 1, column = 1 }: Request): Slice {
  if (slice) return slice;
  const place = column > 1 ? `column ${column} in line ${line}` : `line ${line}`;
  throw new CairnError("not-found", `${JSON.stringify(path)} has no ${place}.`, { hint: "Start earlier." });
}
