import { shortened } from "../../../../../model/clashes.ts";
import type { Clash } from "../../../../../model/errors.ts";
import { type Merge, refusalOf, WholeFileClash } from "../../../../driver.ts";
import { mergeTree, type TreeOptions } from "../../../../engine/merge-tree.ts";
import { isCombined, type Merged, nodeOf, type Report } from "../../../../engine/node.ts";
import { mapSides, otherWriter, type Sides, type Writer } from "../../../../sides.ts";
import type { Package } from "../../package.ts";
import type { Block } from "../model.ts";
import { Version } from "../read/version.ts";
import { writeDocument } from "../write/document.ts";
import type { MergedDocument } from "../write/output.ts";
import { lostObjectClashes, pageSectionClashes, possibleCarriers } from "./carrier.ts";
import { mergeProperties } from "./properties.ts";
import { BODY, rootNodes } from "./roots.ts";
import { mergeDefinitions } from "./styles-and-lists.ts";
import { type OnClash, toBlocks } from "./to-blocks.ts";

/** Merges the text, styles, lists and properties, and writes the result into one side's package. */
export function mergeDocuments(packages: Sides<Package>, options: TreeOptions): Merge<Package> {
  const { winner, undo = false, agree = undo } = options;
  const base = new Version(packages.base);
  const versions = mapSides(packages, (pkg, side) => (side === "base" ? base : new Version(pkg, base)));
  const tree = mergeTree(rootNodes(versions), options);
  const clashes: Clash[] = [...tree.clashes];
  const onClash: OnClash = (where, texts) => {
    clashes.push(shortened({ where, ...texts }));
    return winner ?? "mine";
  };
  const reportAt = (where: string): Report => ({
    agree,
    edit() {},
    clash: (label, texts) => onClash(label ? `${where}, ${label}` : where, texts),
  });
  const merged = {
    ...storiesOf(tree.merged, onClash),
    definitions: mergeDefinitions(versions, reportAt),
    properties: mergeProperties(versions, reportAt),
  };
  const { carriers, clash } = possibleCarriers(versions, merged.properties);
  const whole = [...pageSectionClashes(versions, agree), ...lostObjectClashes(versions, winner)];
  // A writer who wins is the carrier, which settles a clash over that.
  if (clash && (!winner || winner === "base")) whole.push(clash);
  if (winner && whole[0]) throw new WholeFileClash(`Both changed ${whole[0].where}.`);
  for (const { where, texts } of whole) onClash(where, texts);
  if (winner || clashes.length === 0)
    return { merged: writeIntoOneOf(clash ? [winner as Writer] : carriers, merged, versions, options) };
  return refusalOf({
    clashes: clashes.map(({ where, ...texts }) => ({ where, ...base.tokens.readable(texts) })),
    clashCount: clashes.length + tree.clashCount - tree.clashes.length,
  });
}

function storiesOf(root: Merged, onClash: OnClash): Pick<MergedDocument, "body" | "headers"> {
  const stories = isCombined(root) ? root.children.map(({ merged }) => merged) : (root.children ?? []);
  const headers = new Map(
    stories.map((story) => [nodeOf(story).key as string, toBlocks(story, onClash)[0] as Block]),
  );
  const body = headers.get(BODY) as Block;
  headers.delete(BODY);
  return { body, headers };
}

function writeIntoOneOf(
  [side, ...others]: Writer[],
  merged: MergedDocument,
  versions: Sides<Version>,
  options: TreeOptions,
): Package {
  const [carrier, other] = [versions[side as Writer], versions[otherWriter(side as Writer)]];
  try {
    return writeDocument(merged, {
      carrier,
      other,
      mayCutRanges: Boolean(options.winner),
      budget: options.budget,
    });
  } catch (error) {
    if (!(error instanceof WholeFileClash) || others.length === 0) throw error;
    return writeIntoOneOf(others, merged, versions, options);
  }
}
