import type { Budget } from "../../../budget.ts";
import { diffTree, type Edit } from "../../../engine/diff-tree.ts";
import type { Report } from "../../../engine/node.ts";
import type { Package } from "../package.ts";
import { changedParts } from "./merge/other-parts.ts";
import { mergeProperties } from "./merge/properties.ts";
import { rootNodes } from "./merge/roots.ts";
import { mergeDefinitions } from "./merge/styles-and-lists.ts";
import { Version } from "./read/version.ts";

/** The edits by sentence, cell and setting. They are what a merge would find if the other side had changed nothing. */
export function diffDocuments(before: Package, after: Package, budget: Budget): Edit[] {
  const base = new Version(before);
  const versions = { base, theirs: new Version(after, base), mine: base };
  const roots = rootNodes(versions);
  const edits = diffTree(roots.base, roots.theirs, budget);
  const reportAt = (where: string): Report => ({
    agree: false,
    clash: () => "theirs",
    edit(label, old, fresh) {
      edits.push({ where: label ? `${where}, ${label}` : where, before: old, after: fresh });
    },
  });
  mergeDefinitions(versions, reportAt);
  mergeProperties(versions, reportAt);
  for (const where of changedParts(versions.theirs).keys())
    edits.push({ where, before: "as it was", after: "changed" });
  return edits.map(({ where, before: old, after: fresh }) => {
    const texts = base.tokens.readable({ base: old, theirs: fresh, mine: fresh });
    return { where, before: texts.base, after: texts.theirs };
  });
}
