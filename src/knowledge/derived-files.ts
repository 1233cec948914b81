import type { DerivedFile, DerivedRequest } from "../api/wiki.ts";
import { fallBackTo } from "../model/errors.ts";
import type { Graph, Touched } from "./graph.ts";
import { citationLine, indexLine } from "./lines.ts";
import { STALE } from "./pages/marks.ts";
import { type LookUpCitations, staleCitations } from "./stale.ts";
import { VersionedLines } from "./versioned-lines.ts";

interface Derivation {
  name: string;
  heading: string;
  keys: keyof Touched;
  lines(graph: Graph, key: string): string[];
}

const STALE_FILE = "stale.md";
/** A checkout keeps this version until its next sync, so that its submits do not wait for that project. */
const NOT_KNOWN = {
  version: "none",
  text: "A cited project did not answer. Run `cairn sync` again later.\n",
};

const DERIVATIONS: Derivation[] = [
  {
    name: "index.md",
    heading: "Pages",
    keys: "paths",
    lines: (graph, path) => [graph.page(path) ?? []].flat().map(indexLine),
  },
  {
    name: "backlinks.md",
    heading: "What links to each page",
    keys: "paths",
    lines: (graph, path) =>
      graph.page(path) && graph.countBacklinks(path) > 0
        ? [`- ${path} <- ${graph.backlinksOf(path).join(", ")}`]
        : [],
  },
  {
    name: "orphans.md",
    heading: "Pages that nothing links to",
    keys: "paths",
    lines: (graph, path) => (graph.page(path) && graph.countBacklinks(path) === 0 ? [`- ${path}`] : []),
  },
  {
    name: "missing.md",
    heading: "Linked to, but not yet written",
    keys: "wanted",
    lines: (graph, key) =>
      [graph.wanted(key) ?? []].flat().map(({ target, from }) => `- ${target} <- ${from.join(", ")}`),
  },
  {
    // Which are stale depends on the reader and on other projects, so this lists every line that the file may have.
    name: STALE_FILE,
    heading: "Citations of files that have changed since",
    keys: "paths",
    lines: (graph, page) =>
      (graph.page(page)?.citations ?? []).flatMap((cited) =>
        STALE.map((standing) => citationLine({ ...cited, page, standing })),
      ),
  },
];

/** The files of a checkout's `_parsed/`. Each is a heading and sorted lines, so a few lines bring it up to date. */
export class DerivedFiles {
  readonly #graph: Graph;
  readonly #files = DERIVATIONS.map((derivation) => ({ ...derivation, listing: new VersionedLines() }));

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  update(touched: Touched): void {
    for (const { keys, lines, listing } of this.#files)
      for (const key of touched[keys]) listing.set(key, lines(this.#graph, key).map(asStored));
  }

  /** What a checkout lacks that holds these versions. */
  async since(request: DerivedRequest, lookUp: LookUpCitations): Promise<DerivedFile[]> {
    const held = { ...request.held };
    // Citations also go stale through changes to other projects.
    if (request.recheck) delete held[STALE_FILE];
    const outdated = this.#files.filter(
      ({ name, listing }) => held[name] !== listing.version && held[name] !== NOT_KNOWN.version,
    );
    const replies = outdated.map(async ({ name, heading, listing }): Promise<DerivedFile> => {
      const { version } = listing;
      const before = held[name] ? listing.since(held[name]) : undefined;
      const keys = before ? [...before.keys()] : listing.keys();
      const added = await (name === STALE_FILE
        ? this.#staleLines(keys, lookUp).catch(fallBackTo(undefined, "unavailable"))
        : keys.flatMap((key) => listing.linesOf(key)));
      if (!added) return { name, version: NOT_KNOWN.version, text: `# ${heading}\n\n${NOT_KNOWN.text}` };
      if (before) return { name, version, patch: { removed: [...before.values()].flat(), added } };
      return { name, version, text: [`# ${heading}`, "", ...added.sort(), ""].join("\n") };
    });
    return Promise.all(replies);
  }

  async #staleLines(paths: string[], lookUp: LookUpCitations): Promise<string[]> {
    const pages = paths.flatMap((path) => this.#graph.page(path) ?? []);
    return (await staleCitations(pages, lookUp)).map(citationLine).map(asStored);
  }
}

/** An escape in a link or in YAML can make a line break or half a character, and a line must read back as it was sent. */
function asStored(line: string): string {
  return line.replaceAll("\n", " ").toWellFormed();
}
