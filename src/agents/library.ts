import { createReadStream } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { excerptOf } from "../api/excerpt.ts";
import type { Checkout } from "../client/checkout/checkout.ts";
import { readManifest } from "../client/checkout/derived/manifest.ts";
import { workingText } from "../client/checkout/edits/drafts.ts";
import { findIn, grepIn } from "../client/checkout/edits/search.ts";
import { statOf } from "../client/folder/disk.ts";
import { partsOf } from "../client/knowledge/loaded.ts";
import { holderOf, inPart, type Prefixed } from "../client/knowledge/prefixed.ts";
import { findAll, grepAll } from "../client/knowledge/search.ts";
import type { ProjectClient } from "../client/sdk/project-client.ts";
import { CairnError } from "../model/errors.ts";

/** What an explorer may do. A `ProjectClient` is one. */
export type Library = Pick<ProjectClient, "list" | "grep" | "find" | "excerpt">;

/** One library of a project, which comes first, and the knowledge beside it. */
export function joinLibraries(parts: (Prefixed & Library)[]): Library {
  const at = <Result>(path: string, use: (library: Library, rest: string) => Promise<Result>) => {
    const part = holderOf(parts, path) as Prefixed & Library;
    return inPart(part, () => use(part, path.slice(part.prefix.length)));
  };
  return {
    grep: (request) => grepAll(parts, request),
    find: (request) => findAll(parts, request),
    list: (path = "", query) => at(path, (library, rest) => library.list(rest, query)),
    excerpt: (path, query) => at(path, (library, rest) => library.excerpt(rest, query)),
  };
}

/**
 * Reads unsubmitted edits, and parsed text that is up to date, from a checkout and the knowledge loaded there, and
 * changes nothing in them. No other local file is opened, so ignored files and secrets never reach a model.
 */
export function libraryIn(root: Checkout): Library {
  return joinLibraries(partsOf(root).map(({ checkout, prefix }) => ({ prefix, ...ownLibrary(checkout) })));
}

function ownLibrary(checkout: Checkout): Library {
  const { project, dir } = checkout;
  const look = async () => {
    const [{ seq, changed }, head] = await Promise.all([checkout.status(), project.state()]);
    const edited = new Set(changed.map(({ path }) => path));
    return { edited, manifest: seq === head.seq ? readManifest({ root: dir }) : undefined };
  };
  let looked: ReturnType<typeof look> | undefined;
  return {
    list: (...query) => project.list(...query),
    grep: (request) => grepIn(checkout, request),
    find: (request) => findIn(checkout, request),
    async excerpt(path, query = {}) {
      looked ??= look();
      const { edited, manifest } = await looked;
      if (edited.has(path))
        return excerptOf({ path, paged: false, chunks: Readable.from([editedText(dir, path)]) }, query);
      const { text, status } = manifest?.get(path) ?? {};
      if (!text || status === "pending" || !statOf(join(dir, text))?.isFile())
        return project.excerpt(path, query);
      return excerptOf({ path, paged: true, chunks: createReadStream(join(dir, text)) }, query);
    },
  };
}

function editedText(dir: string, path: string): Buffer {
  const bytes = workingText(dir, path);
  if (bytes) return bytes;
  throw new CairnError(
    "not-found",
    `${JSON.stringify(path)} was changed in this checkout, and has no text.`,
    {
      hint: "Run `cairn submit` first.",
    },
  );
}
