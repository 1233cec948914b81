import pLimit, { type LimitFunction } from "p-limit";
import pMap from "p-map";
import { CairnError } from "../model/errors.ts";
import type { Difference } from "../model/version.ts";
import type { Project } from "../service/project.ts";
import { openView, type ProjectView } from "../service/read/view.ts";
import { DerivedFiles } from "./derived-files.ts";
import { type FileFacts, Graph } from "./graph.ts";
import { roleOfFile } from "./pages/file-role.ts";
import { parsePage } from "./pages/page.ts";

/** A knowledge project as of one change. It is updated in place, so read all you need before an `await`. */
export interface Wiki {
  view: ProjectView;
  graph: Graph;
  derived: DerivedFiles;
}

/** Keeps the pages of each open project in memory. They are read on demand, so a writer never waits for this. */
export class Catalog {
  private readonly entries = new WeakMap<Project, { oneAtATime: LimitFunction; wiki?: Wiki }>();

  /** The wiki at the head. Only the pages that changed since the last call are read. */
  open(project: Project): Promise<Wiki> {
    const entry = this.entries.get(project) ?? { oneAtATime: pLimit(1) };
    this.entries.set(project, entry);
    return entry.oneAtATime(async () => {
      entry.wiki = await catchUp(project, entry.wiki);
      return entry.wiki;
    });
  }
}

async function catchUp(project: Project, known?: Wiki): Promise<Wiki> {
  const view = await openView({ project });
  if (view.head.kind !== "knowledge") throw notKnowledge();
  // An earlier epoch's repository may be gone.
  const wiki = known?.view.head.epoch === view.head.epoch ? known : emptyWiki(view.at(0));
  if (wiki.view.seq === view.seq) return wiki;
  const files = await view.changesSince(wiki.view);
  const read = async (file: Difference) => [file.path, await factsOf(view, file)] as const;
  const changed = new Map(await pMap(files, read, { concurrency: 64 }));
  wiki.derived.update(wiki.graph.update(changed));
  return Object.assign(wiki, { view });
}

function emptyWiki(view: ProjectView): Wiki {
  const graph = new Graph();
  return { view, graph, derived: new DerivedFiles(graph) };
}

async function factsOf(view: ProjectView, { path, after }: Difference): Promise<FileFacts | undefined> {
  const role = after && roleOfFile(path);
  if (role === "attachment") return { path };
  if (!after || role !== "page") return undefined;
  const { title, description, aliases, targets, citations } = parsePage(
    (await view.read(after.oid)).toString(),
  );
  const page = {
    path,
    title,
    description,
    aliases,
    targets,
    citations: citations.map(({ project, seq, path, line }) => ({ project, seq, path, line })),
  };
  // These strings are slices of the page's text, and would keep all of it in memory. Copies do not.
  return structuredClone(page);
}

function notKnowledge(): CairnError {
  return new CairnError("invalid", "This is not a knowledge project.", {
    hint: "Make one with `cairn create NAME --kind knowledge`.",
  });
}
