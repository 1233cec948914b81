import type { Budget } from "../../../../budget.ts";
import type { Package } from "../../package.ts";
import type { Block } from "../model.ts";
import { bodyOf } from "../read/blocks.ts";
import { Version } from "../read/version.ts";
import { BlockWriter } from "./blocks.ts";
import { checkReadsBack } from "./check.ts";
import { writeHeaders } from "./headers.ts";
import { Ids } from "./ids.ts";
import { Notes } from "./notes.ts";
import { type MergedDocument, Output } from "./output.ts";
import { writeProperties } from "./properties.ts";
import { dropBrokenRanges } from "./ranges.ts";
import { reuseCarrierXml } from "./reuse-xml.ts";
import { Definitions } from "./styles-and-lists.ts";

interface Choice {
  carrier: Version;
  other: Version;
  /** Settling a clash may cut a bookmark or a comment in two. It then loses its range. */
  mayCutRanges: boolean;
  budget: Budget;
}

/** Patches the merged document into the carrier's package, and reads it back. Throws `WholeFileClash` if it says anything else. */
export function writeDocument(
  merged: MergedDocument,
  { carrier, other, mayCutRanges, budget }: Choice,
): Package {
  const base = carrier.base as Version;
  const output = new Output(carrier, [other, base], merged.definitions.restyledKeys);
  const ids: Ids = new Ids(output, {
    style: (...all) => definitions.styleId(...all),
    list: (...all) => definitions.listId(...all),
    note: (...all) => notes.refer(...all),
  });
  const definitions = new Definitions(output, ids, merged.definitions);
  const notes = new Notes(output, ids);
  const restate = (block: Block, own: Block) => reuseCarrierXml(block, own, other.isConverted, budget);
  const { main } = carrier.pkg;
  const body = new BlockWriter(output, ids, main).story(restate(merged.body, bodyOf(carrier)));
  output.setContent(main, bodyOf(carrier).element, writeHeaders(body, merged.headers, output, ids, restate));
  notes.write();
  definitions.write();
  writeProperties(merged.properties, output);
  const hasCutRanges = dropBrokenRanges(output, [carrier, other], mayCutRanges);
  const pkg = output.finish();
  checkReadsBack(merged, new Version(pkg, base, definitions.listKeys), hasCutRanges, budget);
  return pkg;
}
