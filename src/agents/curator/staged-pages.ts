import { isUtf8 } from "node:buffer";
import pLimit from "p-limit";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { roleOfFile } from "../../knowledge/pages/file-role.ts";
import { parsePage } from "../../knowledge/pages/page.ts";
import { inPlaceOf, replaceExact } from "../../merge/edit/replace.ts";
import { conflictError } from "../../model/change.ts";
import { CairnError, fallBackTo, hasCode } from "../../model/errors.ts";
import { pathViolation } from "../../model/paths.ts";
import type { Receipt } from "../../model/schemas/changes.ts";
import type { DeletedContent } from "./deleted-content.ts";
import { EditRefused } from "./errors.ts";

interface PageState {
  /** The seq that it was read at. */
  base?: number;
  /** Absent for a new page. */
  original?: string;
  staged?: string;
}

const MAX_PAGES = 30;
/** What a viewer fetches or runs unasked: an image or embed, HTML with attributes or a script, and Obsidian's script plugins. */
const ACTIVE_CONTENT =
  /!\[[^\]]{0,1000}(\]+(\([^)]{0,2000}|\[[^\]]{0,1000})?)?|<([a-z][\w-]*[\s/][^<>=]*=[^<>]*|script|style)|<%|`\s*\$=|(```|~~~)\s*(dataview|datacore|js-engine)\S*/gi;

/** The pages that the curator has read and written for one batch. Nothing reaches the wiki before `commit`. */
export class StagedPages {
  private readonly pages = new Map<string, PageState>();
  /** A model calls several tools at once, and means them in order. */
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly wiki: ProjectClient,
    private readonly deleted: DeletedContent,
  ) {}

  read(name: string): Promise<{ path: string; text: string }> {
    return this.oneAtATime(async () => {
      const own = this.pages.get(name)?.staged;
      if (own !== undefined) return { path: name, text: own };
      const { path, text, seq } = await this.wiki.wiki.page(name);
      const { staged } = this.pages.get(path) ?? {};
      if (staged === undefined) this.pages.set(path, { base: seq, original: text });
      return { path, text: staged ?? text };
    });
  }

  /** Stages a whole page, or with `old` puts `text` in the place of that passage. */
  write(path: string, text: string, old?: string): Promise<void> {
    return this.oneAtATime(async () => {
      if (roleOfFile(path) !== "page" || pathViolation(path))
        throw new EditRefused("A page's path looks like folder/name.md.");
      const page = this.pages.get(path) ?? {};
      if (!this.pages.has(path) && (await this.current(path)).original !== undefined)
        throw new EditRefused("The page exists. Read it first.");
      if (page.staged === undefined && this.staged().length >= MAX_PAGES)
        throw new EditRefused(`One batch may write ${MAX_PAGES} pages.`);
      if (page.original?.includes("\ufffd") && !isUtf8((await this.wiki.read(path, { at: page.base })).bytes))
        throw new EditRefused("The page is not UTF-8, so an edit would damage it. Leave it as it is.");
      const [before, fresh] = [page.staged ?? page.original ?? "", text.toWellFormed()];
      const staged = old ? replaceExact(before, { old, new: fresh }) : inPlaceOf(before, fresh);
      const reason =
        problemsOf(staged) ??
        activeContentIn(staged, page.original) ??
        (await this.deleted.whyRefused(path, page.original, staged));
      if (reason) throw new EditRefused(reason);
      this.pages.set(path, { ...page, staged });
    });
  }

  /** Undefined when nothing is staged. Pages that the server refuses are unstaged, and the error names them. */
  async commit(message: string, run: string): Promise<Receipt | undefined> {
    const staged = this.staged();
    if (staged.length === 0) return undefined;
    const files = staged.map(([path, { base, staged: text }]) => ({ path, base, text }));
    try {
      for (const [path, { original, staged: text = "" }] of staged) {
        const reason = await this.deleted.whyRefused(path, original, text);
        if (reason) throw conflictError([{ path, reason }], "Read the page again.");
      }
      return await this.wiki.commit({ message, run, files }, { id: run });
    } catch (error) {
      if (!(error instanceof CairnError) || !hasCode(error, "conflict", "stale-base", "contract"))
        throw error;
      const named = error.conflicts ?? error.violations;
      const paths = [...new Set(named?.map(({ path }) => path) ?? (await this.rebase()))].filter(Boolean);
      for (const path of paths) this.pages.delete(path);
      const dropped = `Your edits to ${paths.join(", ")} were dropped: read again, and redo those that still apply. `;
      throw new EditRefused(`${error.message} ${paths.length > 0 ? dropped : ""}Then call finish again.`);
    }
  }

  /** For a wiki that never merges: moves the base of each page that nobody else changed to the head. Returns the other pages. */
  private async rebase(): Promise<string[]> {
    const paths = [];
    for (const [path, page] of this.staged()) {
      const { base, original } = await this.current(path);
      if (original === page.original) page.base = base;
      else paths.push(path);
    }
    return paths;
  }

  private current(path: string): Promise<PageState> {
    return this.wiki
      .read(path)
      .then(
        ({ bytes, seq }) => ({ base: seq, original: Buffer.from(bytes).toString() }),
        fallBackTo({}, "not-found"),
      );
  }

  private staged(): [string, PageState][] {
    return [...this.pages].filter(([, { original, staged = original }]) => staged !== original);
  }
}

function problemsOf(text: string): string | undefined {
  const { problems, citations } = parsePage(text);
  if (problems.length > 0) return problems.map(({ line, detail }) => `Line ${line}: ${detail}.`).join(" ");
  return citations.length === 0 ? "The page cites nothing. Put a citation after each claim." : undefined;
}

/** A document could ask for an image whose address leaks what the model has read to the document's author. */
function activeContentIn(text: string, original = ""): string | undefined {
  const own = new Set(original.match(ACTIVE_CONTENT));
  const added = text.match(ACTIVE_CONTENT)?.find((found) => !own.has(found));
  return added && `Add no image, embed, HTML or script, such as ${JSON.stringify(added)}. Link instead.`;
}
