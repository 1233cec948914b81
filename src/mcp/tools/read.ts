import { z } from "zod";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { BINARY_EXTENSIONS, endsLinesWithCr } from "../../model/content.ts";
import { clipped } from "../../model/describe.ts";
import { isMarkupDocument } from "../../model/document.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { extensionOf } from "../../model/paths.ts";
import { SeqOrMoment } from "../../model/schemas/fields.ts";
import { CONTENT_CHARS, type Slice, sliceOf } from "../result-size.ts";
import { localEditWarning } from "../session.ts";
import { Path, projectTool } from "../tool.ts";
import { openCommentsAt } from "./comments.ts";

const FromOne = z.int().min(1).optional();

const Request = z.object({
  path: Path,
  line: FromOne,
  lines: FromOne,
  column: FromOne,
  page: FromOne,
  lastPage: FromOne,
  image: z.boolean().optional(),
  raw: z.boolean().optional(),
  at: SeqOrMoment.optional(),
});
type Request = z.infer<typeof Request>;

export const read = projectTool(
  {
    name: "read",
    description:
      "Read a file, with its `base`. Documents come as text, from `page` to `lastPage`. `image` shows a picture or a PDF's page. `raw` gives HTML or mail as it is.",
    effect: "reads",
    input: Request.shape,
  },
  async (target, request) => {
    const comments = request.at === undefined ? openCommentsAt(target, request.path) : {};
    const localEdit = await localEditWarning(target, request.path);
    const result = await readAny(target.project, request).catch((error) => {
      if (!localEdit || !hasCode(error, "not-found")) throw error;
      throw new CairnError("not-found", localEdit, { hint: "Read it there, or run `cairn submit` first." });
    });
    return {
      path: request.path,
      warning: localEdit && `${localEdit} This is the saved version.`,
      ...(await comments),
      ...result,
    };
  },
);

async function readAny(project: ProjectClient, request: Request): Promise<object> {
  const { path, page, lastPage, raw, at } = request;
  if (request.image) return readPicture(project, path, { page, at });
  const isDocument = BINARY_EXTENSIONS.has(extensionOf(path)) || (isMarkupDocument(path) && !raw);
  if (isDocument || page || lastPage) return readParsed(project, request);
  return readExact(project, request).catch((error) =>
    hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA", NOT_TEXT)
      ? readParsed(project, request)
      : Promise.reject(error),
  );
}

async function readPicture(
  project: ProjectClient,
  path: string,
  query: { page?: number; at?: number | string },
) {
  const { pages, mediaType, base64 } = await project.picture(path, query);
  return { page: query.page ?? 1, pages, image: { type: "image", mimeType: mediaType, data: base64 } };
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
  const { path, page, lastPage, line, column = 1, lines } = request;
  // The rest must come from the same version.
  const { seq } =
    typeof request.at === "number"
      ? { seq: request.at }
      : await project.list("", { at: request.at, limit: 1 });
  const excerpt = await project.excerpt(path, {
    page,
    lastPage,
    line,
    column,
    characters: 2 * CONTENT_CHARS,
    at: seq,
  });
  const { text, next } = requireSlice(await sliceOf([excerpt.text, "\n"], { lines }), request);
  const rest = next
    ? { line: excerpt.line + next.line - 1, column: next.column ? column + next.column - 1 : 1 }
    : excerpt.next && { line: excerpt.next, column: 1 };
  return {
    seq,
    parsed: true,
    page: excerpt.page,
    line: excerpt.line,
    status: excerpt.status,
    reason: excerpt.reason && clipped(excerpt.reason, 500),
    next: rest && { ...rest, at: seq },
    text,
  };
}

function requireSlice(slice: Slice | undefined, { path, line = 1, column = 1 }: Request): Slice {
  if (slice) return slice;
  const place = column > 1 ? `column ${column} in line ${line}` : `line ${line}`;
  throw new CairnError("not-found", `${JSON.stringify(path)} has no ${place}.`, { hint: "Start earlier." });
}
