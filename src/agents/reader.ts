import { createReadStream } from "node:fs";
import { join } from "node:path";
import { excerptOf } from "../api/excerpt.ts";
import type { Checkout } from "../client/checkout/checkout.ts";
import { readManifest } from "../client/checkout/derived/manifest.ts";
import { editedExcerpt, findIn, grepIn } from "../client/checkout/edits/search.ts";
import { statOf } from "../client/folder/disk.ts";
import { partsOf } from "../client/knowledge/loaded.ts";
import { inPart, type Prefixed, partContaining } from "../client/knowledge/prefixed.ts";
import { findAll, grepAll } from "../client/knowledge/search.ts";
import type { ProjectClient } from "../client/sdk/project-client.ts";

/** All that the model behind `ask` can do. A `ProjectClient` is one. */
export type ProjectReader = Pick<ProjectClient, "list" | "grep" | "find" | "excerpt">;

/** Joins the reader of a project, which comes first, with those of the knowledge projects loaded beside it. */
export function joinReaders(parts: (Prefixed & ProjectReader)[]): ProjectReader {
  const at = <Result>(path: string, use: (reader: ProjectReader, rest: string) => Promise<Result>) => {
    const part = partContaining(parts, path) as Prefixed & ProjectReader;
    return inPart(part, () => use(part, path.slice(part.prefix.length)));
  };
  return {
    grep: (request) => grepAll(parts, request),
    find: (request) => findAll(parts, request),
    list: (path = "", query) => at(path, (reader, rest) => reader.list(rest, query)),
    excerpt: (path, query) => at(path, (reader, rest) => reader.excerpt(rest, query)),
  };
}

/**
 * Reads a checkout and the knowledge loaded there: unsubmitted edits, and parsed text if it is up to date.
 * The rest comes from the server. No other local file is opened, so ignored files and secrets never reach a model.
 */
export function checkoutReader(root: Checkout): ProjectReader {
  return joinReaders(
    partsOf(root).map(({ checkout, prefix }) => ({ prefix, ...singleCheckoutReader(checkout) })),
  );
}

function singleCheckoutReader(checkout: Checkout): ProjectReader {
  const { project, dir } = checkout;
  const readState = async () => {
    const [{ seq, changed }, head] = await Promise.all([checkout.status(), project.state()]);
    const edited = new Set(changed.map(({ path }) => path));
    return { edited, manifest: seq === head.seq ? readManifest({ root: dir }) : undefined };
  };
  let state: ReturnType<typeof readState> | undefined;
  return {
    list: (...query) => project.list(...query),
    grep: (request) => grepIn(checkout, request),
    find: (request) => findIn(checkout, request),
    async excerpt(path, query = {}) {
      state ??= readState();
      const { edited, manifest } = await state;
      if (edited.has(path)) return editedExcerpt(dir, path, query);
      const { text, status } = manifest?.get(path) ?? {};
      if (!text || status === "pending" || !statOf(join(dir, text))?.isFile())
        return project.excerpt(path, query);
      return excerptOf({ path, paged: true, chunks: createReadStream(join(dir, text)) }, query);
    },
  };
}
