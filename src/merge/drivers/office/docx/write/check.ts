import type { Budget } from "../../../../budget.ts";
import { WholeFileClash } from "../../../../driver.ts";
import { diffTree } from "../../../../engine/diff-tree.ts";
import { blockNode } from "../merge/nodes.ts";
import { propertyIn } from "../merge/properties.ts";
import type { Block } from "../model.ts";
import { bodyOf } from "../read/blocks.ts";
import { headersOf } from "../read/headers.ts";
import { formatOfStyle } from "../read/style-formats.ts";
import type { Version } from "../read/version.ts";
import type { MergedDocument } from "./output.ts";

/** Throws `WholeFileClash` unless the written file says what was merged. `wordsOnly` allows for ranges that were cut. */
export function checkReadsBack(
  merged: MergedDocument,
  reread: Version,
  wordsOnly: boolean,
  budget: Budget,
): void {
  const says = (block: Block | undefined) => {
    const value = block ? blockNode(block).value : "";
    return wordsOnly ? value.replace(/\p{Cc}/gu, "") : value;
  };
  if (says(merged.body) !== says(bodyOf(reread)))
    fail(diffTree(blockNode(merged.body), blockNode(bodyOf(reread)), budget)[0]?.where ?? "the text");
  const headers = headersOf(reread);
  for (const name of new Set([...headers.keys(), ...merged.headers.keys()]))
    if (says(headers.get(name)) !== says(merged.headers.get(name))) fail(name);
  for (const [name, format] of merged.definitions.styles) {
    const style = reread.styles.byName.get(name);
    if (!style || formatOfStyle(reread, style).meaning !== format.meaning)
      fail(`the style ${JSON.stringify(name)}`);
  }
  for (const change of merged.properties)
    if (propertyIn(reread, change) !== propertyIn(change.origin, change)) fail(change.name);
}

function fail(where: string): never {
  throw new WholeFileClash(
    `Merged, the two edits of ${where} would run into each other and read as something else.`,
  );
}
