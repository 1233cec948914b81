import { childrenOf, parseXml } from "../markup/tree.ts";
import type { ReadContext, Reading } from "../reading.ts";
import { readFlatOpenDocument } from "./open-document/read-open-document.ts";
import { readOpenXml } from "./open-xml/read-open-xml.ts";
import { readWord2003 } from "./open-xml/word.ts";
import { Package } from "./package.ts";

/** Reads a document that is one XML file: flat OpenDocument, flat Open XML, or Word 2003 XML. */
export async function readFlatXml(source: string, context: ReadContext): Promise<Reading> {
  const top = parseXml(source);
  const [root = top] = childrenOf(top);
  const reading =
    root.name === "package"
      ? await readOpenXml(Package.ofFlatXml(root), context)
      : root.name === "wordDocument"
        ? readWord2003(root, context)
        : readFlatOpenDocument(root, context);
  return top.attributes.cutShort ? { ...reading, gaps: ["The file is cut short."] } : reading;
}
