import type { DerivedFile, DerivedRequest, PageEntry, StaleCitation } from "../api/wiki.ts";
import { clipped } from "../model/describe.ts";
import { fallBackTo } from "../model/errors.ts";
import { type LookUpCitations, staleCitations } from "./citations.ts";
import type { Graph, Touched } from "./graph.ts";
import { formatStale, STALE } from "./pages/marks.ts";
import { VersionedLines } from "./versioned-lines.ts";

interface FileDefinition {
  name: string;
  heading: string;
  keys: keyof Touched;
  lines(graph: Graph, key: string): string[];
}

const MAX_DESCRIPTION_SHOWN = 200;
const STALE_FILE = "stale.md";
/** Sent when a cited project is down. A checkout keeps it until its next sync, so that its submits do not wait. */
const UNAVAILABLE = {
  version: "none",
  text: "A cited project did not answer. Run `cairn sync` again later.\n",
};

const FILES: FileDefinition[] = [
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
    keys: "missing",
    lines: (graph, key) =>
      [graph.missingPage(key) ?? []].flat().map(({ target, from }) => `- ${target} <- ${from.join(", ")}`),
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

/** The files of a checkout's `_parsed/`. Each is a heading and sorted lines, so a small patch updates it. */
export class DerivedFiles {
  readonly #graph: Graph;
  readonly #files = FILES.map((file) => ({ ...file, versioned: new VersionedLines() }));

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  update(touched: Touched): void {
    for (const { keys, lines, versioned } of this.#files)
      for (const key of touched[keys]) versioned.set(key, lines(this.#graph, key).map(asStored));
  }

  /** Updates for a checkout that holds these versions: a patch where the version is known, or else the whole file. */
  async since(request: DerivedRequest, lookUp: LookUpCitations): Promise<DerivedFile[]> {
    const held = { ...request.held };
    // Citations also go stale through changes to other projects.
    if (request.recheck) delete held[STALE_FILE];
    const outdated = this.#files.filter(
      ({ name, versioned }) => held[name] !== versioned.version && held[name] !== UNAVAILABLE.version,
    );
    const replies = outdated.map(async ({ name, heading, versioned }): Promise<DerivedFile> => {
      const { version } = versioned;
      const before = held[name] ? versioned.since(held[name]) : undefined;
      const keys = before ? [...before.keys()] : versioned.keys();
      const added = await (name === STALE_FILE
        ? this.#staleLines(keys, lookUp).catch(fallBackTo(undefined, "unavailable"))
        : keys.flatMap((key) => versioned.linesOf(key)));
      if (!added) return { name, version: UNAVAILABLE.version, text: `# ${heading}\n\n${UNAVAILABLE.text}` };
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

export function indexLine({ path, title, description, aliases }: PageEntry): string {
  const also = aliases.length > 0 ? ` (also: ${aliases.join(", ")})` : "";
  return `- [[${path}|${title}]]: ${clipped(description, MAX_DESCRIPTION_SHOWN)}${also}`;
}

function citationLine(stale: StaleCitation): string {
  return `- ${formatStale(stale)}`;
}

/** Escapes in links or YAML can yield a line break or half a character. Patches need lines that read back unchanged. */
function asStored(line: string): string {
  return line.replaceAll("\n", " ").toWellFormed();
}
