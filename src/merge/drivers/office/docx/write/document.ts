import type { Budget } from "../../../../budget.ts";
import { WholeFileClash } from "../../../../driver.ts";
import type { Package } from "../../package.ts";
import { nodeOf } from "../merge/nodes.ts";
import { type PropertyChanges, writeProperties } from "../merge/properties.ts";
import type { DefinitionChanges } from "../merge/styles-and-lists.ts";
import type { Block } from "../model.ts";
import { bodyOf } from "../read/blocks.ts";
import { headersOf, writeHeaders } from "../read/headers.ts";
import { PRIVATE_BOOKMARK } from "../read/objects.ts";
import { formatOfStyle } from "../read/style-formats.ts";
import { Version } from "../read/version.ts";
import { BlockWriter } from "./blocks.ts";
import { Ids } from "./ids.ts";
import { Notes } from "./notes.ts";
import { Output } from "./output.ts";
import { brokenRanges, hasWholeFields, withoutRanges } from "./ranges.ts";
import { reuseCarrierXml } from "./reuse-xml.ts";
import { Definitions } from "./styles-and-lists.ts";

export interface MergedDocument {
  body: Block;
  headers: Map<string, Block>;
  definitions: DefinitionChanges;
  properties: PropertyChanges;
}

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
  check(merged, new Version(pkg, base, definitions.listKeys), hasCutRanges);
  return pkg;
}

/** Returns whether a range that a reader can see was removed. */
function dropBrokenRanges({ texts, carrier }: Output, sides: Version[], mayCut: boolean): boolean {
  let hasCut = false;
  const originals = sides.flatMap((side) => side.storyRoots().map(({ document }) => document));
  for (const [part, xml] of texts) {
    if (!hasWholeFields(xml) && originals.every(hasWholeFields))
      throw new WholeFileClash(
        "Merged, a field such as a table of contents would lose its start or its end.",
      );
    const known = new Set(
      carrier.pkg.has(part)
        ? brokenRanges(carrier.pkg.text(part)).map(({ kind, id }) => `${kind} ${id}`)
        : [],
    );
    const broken = brokenRanges(xml).filter(({ kind, id }) => !known.has(`${kind} ${id}`));
    const nameOf = (id: string) => carrier.rangeNames.get(`bookmark ${id}`) ?? "_GoBack";
    const seen = broken.find(
      ({ kind, id, name }) => kind !== "bookmark" || !PRIVATE_BOOKMARK.test(name || nameOf(id)),
    );
    if (seen && !mayCut) {
      const what =
        seen.kind === "bookmark"
          ? `the bookmark ${JSON.stringify(seen.name || nameOf(seen.id))}`
          : seen.kind === "commentRange"
            ? "a comment"
            : "a tracked move";
      throw new WholeFileClash(`Merged, ${what} would no longer have one start and one end.`);
    }
    hasCut ||= seen !== undefined;
    texts.set(part, withoutRanges(xml, broken));
  }
  return hasCut;
}

function check(merged: MergedDocument, reread: Version, ignoresObjects: boolean): void {
  const says = (block: Block | undefined) => {
    const value = block ? nodeOf(block).value : "";
    return ignoresObjects ? value.replace(/\p{Cc}/gu, "") : value;
  };
  const fail = (what: string) => {
    throw new WholeFileClash(
      `Merged, the two edits of ${what} would run into each other and read as something else.`,
    );
  };
  if (says(merged.body) !== says(bodyOf(reread))) fail("the text");
  const headers = headersOf(reread);
  for (const name of new Set([...headers.keys(), ...merged.headers.keys()]))
    if (says(headers.get(name)) !== says(merged.headers.get(name))) fail(name);
  for (const [name, format] of merged.definitions.styles) {
    const style = reread.styles.byName.get(name);
    if (!style || formatOfStyle(reread, style).meaning !== format.meaning)
      fail(`the style ${JSON.stringify(name)}`);
  }
}
