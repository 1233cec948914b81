import { shortened } from "../../../../model/clashes.ts";
import type { Clash } from "../../../../model/errors.ts";
import type { Budget } from "../../../budget.ts";
import { type Merge, refusalOf, WholeFileClash } from "../../../driver.ts";
import { diffTree, type Edit } from "../../../engine/diff-tree.ts";
import { mergeTree, type TreeOptions } from "../../../engine/merge-tree.ts";
import {
  isCombined,
  type Kind,
  type Merged,
  type Node,
  type Report,
  nodeOf as representativeOf,
  type Texts,
} from "../../../engine/node.ts";
import { mapSides, otherWriter, type Sides, WRITERS, type Writer } from "../../../sides.ts";
import type { OfficeFormat } from "../format.ts";
import type { Package } from "../package.ts";
import { nodeOf } from "./merge/nodes.ts";
import { otherPartsOf } from "./merge/other-parts.ts";
import { canBeCarried, mergeProperties, type PropertyChanges } from "./merge/properties.ts";
import { mergeDefinitions } from "./merge/styles-and-lists.ts";
import { toBlocks } from "./merge/to-blocks.ts";
import type { Block } from "./model.ts";
import { bodyOf } from "./read/blocks.ts";
import { headersOf, pageSetupOf } from "./read/headers.ts";
import { Version } from "./read/version.ts";
import { writeDocument } from "./write/document.ts";

const DOCUMENT: Kind = { name: "document", order: "free" };
const BODY = "";

/** Word documents. */
export const docx: OfficeFormat = { name: "Word document", root: "w:document", merge, diff };

function merge(packages: Sides<Package>, options: TreeOptions): Merge<Package> {
  const base = new Version(packages.base);
  const versions = {
    base,
    theirs: new Version(packages.theirs, base),
    mine: new Version(packages.mine, base),
  };
  const { winner, budget, undo = false, agree = undo } = options;
  const tree = mergeTree(mapSides(versions, rootOf), options);
  const clashes: Clash[] = [...tree.clashes];
  const onClash = (where: string, texts: Texts) => {
    clashes.push(shortened({ where, ...texts }));
    return winner ?? "mine";
  };
  const reportAt = (where: string): Report => ({
    agree,
    edit() {},
    clash: (label, texts) => onClash(joined(where, label), texts),
  });
  const stories = storiesOf(tree.merged, onClash);
  const definitions = mergeDefinitions(versions, reportAt);
  const properties = mergeProperties(versions, reportAt);
  const countBefore = clashes.length;
  checkPageSections(versions, agree, onClash);
  const carriers = possibleCarriers(versions, properties, onClash);
  if (clashes.length > 0 && !winner) {
    const readable = clashes.map(({ where, ...texts }) => ({ where, ...base.tokens.readable(texts) }));
    return refusalOf({
      clashes: readable,
      clashCount: clashes.length + tree.clashCount - tree.clashes.length,
    });
  }
  if (clashes.length > countBefore && (winner === "base" || carriers.length > 0))
    throw new WholeFileClash(`Both changed ${clashes[countBefore]?.where}.`);
  const body = stories.get(BODY) as Block;
  stories.delete(BODY);
  const merged = { body, headers: stories, definitions, properties };
  let failure: unknown;
  for (const side of carriers.length > 0 ? carriers : [winner as Writer]) {
    try {
      const choice = {
        carrier: versions[side],
        other: versions[otherWriter(side)],
        mayCutRanges: winner !== undefined,
        budget,
      };
      return { merged: writeDocument(merged, choice) };
    } catch (error) {
      if (!(error instanceof WholeFileClash)) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

function diff(before: Package, after: Package, budget: Budget): Edit[] {
  const base = new Version(before);
  const versions = { base, theirs: new Version(after, base), mine: base };
  const edits = diffTree(rootOf(base), rootOf(versions.theirs), budget);
  const reportAt = (where: string): Report => ({
    agree: false,
    clash: () => "theirs",
    edit: (label, old, fresh) => void edits.push({ where: joined(where, label), before: old, after: fresh }),
  });
  mergeDefinitions(versions, reportAt);
  mergeProperties(versions, reportAt);
  for (const where of changedParts(versions.theirs).keys())
    edits.push({ where, before: "as it was", after: "changed" });
  return edits.map(({ where, before, after }) => {
    const texts = base.tokens.readable({ base: before, theirs: after, mine: after });
    return { where, before: texts.base, after: texts.theirs };
  });
}

const joined = (...labels: string[]) => labels.filter(Boolean).join(", ");

function rootOf(version: Version): Node {
  const children = [[BODY, bodyOf(version)] as const, ...headersOf(version)].map(([key, story]) => ({
    ...nodeOf(story),
    key,
    label: key,
  }));
  const toText = (level: "source" | "value") =>
    children.map((child) => `${child.key}\n${child[level]}`).join("\n");
  return { kind: DOCUMENT, children, source: toText("source"), value: toText("value") };
}

/** The body, the headers and the footers, by name. */
function storiesOf(root: Merged, onClash: (where: string, texts: Texts) => void): Map<string, Block> {
  const stories = isCombined(root) ? root.children.map(({ merged }) => merged) : (root.children ?? []);
  return new Map(
    stories.map((story) => [representativeOf(story).key as string, toBlocks(story, onClash)[0] as Block]),
  );
}

/** A new section break divides the page setup in two, and nothing tells for which part the other writer's edit was meant. */
function checkPageSections(
  versions: Sides<Version>,
  agree: boolean,
  onClash: (where: string, texts: Texts) => void,
): void {
  const setups = mapSides(versions, pageSetupOf);
  const differs = (side: Writer) => setups[side].join("\n") !== setups.base.join("\n");
  const isAgreed = agree && setups.theirs.join("\n") === setups.mine.join("\n");
  if (
    !isAgreed &&
    WRITERS.some((side) => setups[side].length !== setups.base.length && differs(otherWriter(side)))
  )
    onClash(
      "the page sections",
      mapSides(setups, (all) => all.map((setup, at) => `Section ${at + 1}: ${setup}`).join("\n")),
    );
}

/** The sides whose package holds every edit that cannot be carried over. One that LibreOffice did not convert comes first. */
function possibleCarriers(
  versions: Sides<Version>,
  properties: PropertyChanges,
  onClash: (where: string, texts: Texts) => void,
): Writer[] {
  const changed = { theirs: changedParts(versions.theirs), mine: changedParts(versions.mine) };
  const [theirs = [], mine = []] = WRITERS.map((side) => [
    ...[...changed[side]].flatMap(([name, content]) =>
      changed[otherWriter(side)].get(name) === content ? [] : name,
    ),
    ...properties.flatMap((change) =>
      change.origin === versions[side] && !canBeCarried(change) ? change.name : [],
    ),
  ]);
  if (theirs.length > 0 && mine.length > 0) {
    onClash([...new Set([...theirs, ...mine])].join(" and "), {
      base: "as it was",
      theirs: `changed ${theirs.join(" and ")}`,
      mine: `changed ${mine.join(" and ")}`,
    });
    return [];
  }
  if (theirs.length + mine.length > 0) return [theirs.length > 0 ? "theirs" : "mine"];
  const isWorse = (side: Writer) => Number(versions[side].isFromLibreOffice);
  return WRITERS.toSorted((a, b) => isWorse(a) - isWorse(b));
}

function changedParts(version: Version): Map<string, string> {
  const [before, after] = [otherPartsOf(version.base as Version), otherPartsOf(version)];
  const names = [...new Set([...before.keys(), ...after.keys()])];
  return new Map(
    names.filter((name) => before.get(name) !== after.get(name)).map((name) => [name, after.get(name) ?? ""]),
  );
}
