import pLimit, { type LimitFunction } from "p-limit";
import pMap from "p-map";
import { CairnError } from "../../model/errors.ts";
import type { Difference } from "../../model/version.ts";
import { roleOfFile } from "../../model/wiki/file-role.ts";
import { parsePage } from "../../model/wiki/page.ts";
import type { Project } from "../project.ts";
import { openView, type ProjectView } from "../read/view.ts";
import { DerivedFiles } from "./derived-files.ts";
import { type FileFacts, Graph } from "./graph.ts";

/** A knowledge project as of one change. It moves on with the head, so take all that you need before you wait. */
export interface Wiki {
  epoch: number;
  seq: number;
  view: ProjectView;
  graph: Graph;
  derived: DerivedFiles;
}

const catalogs = new WeakMap<Project, { inTurn: LimitFunction; wiki?: Wiki }>();

/** The head's pages. They are read when asked for, and only those that changed, so a writer never waits for this. */
export function openWiki(project: Project): Promise<Wiki> {
  const catalog = catalogs.get(project) ?? { inTurn: pLimit(1) };
  catalogs.set(project, catalog);
  return catalog.inTurn(async () => {
    catalog.wiki = await catchUp(project, catalog.wiki);
    return catalog.wiki;
  });
}

async function catchUp(project: Project, known?: Wiki): Promise<Wiki> {
  const view = await openView({ project });
  const { head } = view;
  if (head.kind !== "knowledge") throw notKnowledge();
  // An earlier epoch's repository may be gone.
  const wiki = known?.epoch === head.epoch ? known : emptyWiki(head.epoch, view.at(0));
  if (wiki.seq === head.seq) return wiki;
  const files = await view.changesSince(wiki.view);
  const read = async (file: Difference) => [file.path, await factsOf(view, file)] as const;
  const changed = new Map(await pMap(files, read, { concurrency: 64 }));
  wiki.derived.update(wiki.graph.update(changed));
  return Object.assign(wiki, { seq: head.seq, view });
}

function emptyWiki(epoch: number, view: ProjectView): Wiki {
  const graph = new Graph();
  return { epoch, seq: 0, view, graph, derived: new DerivedFiles(graph) };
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
  // A slice of a string keeps all of it in memory, and a copy does not.
  return structuredClone(page);
}

function notKnowledge(): CairnError {
  return new CairnError("invalid", "This is not a knowledge project.", {
    hint: "Make one with `cairn create NAME --kind knowledge`.",
  });
}
