import { damaged } from "../../limits.ts";
import type { XmlElement } from "../../xml.ts";
import { NO_FORMAT } from "../format.ts";
import type { Block, Run } from "../model.ts";
import { isSectionBreak, splitSectionBreak } from "../section-breaks.ts";
import { groupContents } from "./contents.ts";
import { InheritedFormat } from "./inherited-format.ts";
import { isRangeEdge, otherObject, rangeEdge } from "./objects.ts";
import { restorePageBreaks } from "./page-breaks.ts";
import { readRuns } from "./runs.ts";
import { TableFormats } from "./table-formats.ts";
import type { Version } from "./version.ts";

const PROPERTIES = /^w:(sectPr|tblPr|tblGrid|tblPrEx|trPr|tcPr|proofErr)$/;

/** Reads the body, a header, a footer, a note or a comment. */
export function storyOf(origin: Version, element: XmlElement): Block {
  return origin.once("story", element, () => readStory(element, origin));
}

export function bodyOf(version: Version): Block {
  const body = version.root.child("w:body");
  if (!body) throw damaged("it has no body");
  return storyOf(version, body);
}

function readStory(element: XmlElement, origin: Version): Block {
  const context = new InheritedFormat(origin, element.name === "w:comment" ? "comment" : "text");
  const reader = new StoryReader(origin);
  const blocks = groupContents(reader.blocksIn(element, context));
  if (element.name === "w:body" && origin.isConverted && origin.base) {
    const old = bodyOf(origin.base).blocks;
    if (hasAddedLastParagraph(blocks, old)) blocks.pop();
    restorePageBreaks(blocks, old);
  }
  return { ...reader.block("story", element, blocks), format: context.format(element.child("w:sectPr")) };
}

/** LibreOffice adds an empty paragraph to a document that ends with a table or a section break. */
function hasAddedLastParagraph(blocks: Block[], base: Block[]): boolean {
  const needsOne = (block?: Block) =>
    block !== undefined && (block.type === "table" || isSectionBreak(block));
  const last = blocks.at(-1);
  const isEmpty = last?.type === "paragraph" && last.runs.length === 0 && !isSectionBreak(last);
  return isEmpty && needsOne(blocks.at(-2)) && needsOne(base.at(-1));
}

class StoryReader {
  private readonly origin: Version;
  /** The edges of ranges may stand between paragraphs, rows and cells. They are given to the nearest paragraph. */
  private waiting: Run[] = [];
  private previous?: Block;

  constructor(origin: Version) {
    this.origin = origin;
  }

  block(type: Block["type"], element: XmlElement, blocks: Block[] = [], runs: Run[] = []): Block {
    return { type, origin: this.origin, element, format: NO_FORMAT, blocks, runs, isUnchanged: true };
  }

  blocksIn(parent: XmlElement, context: InheritedFormat): Block[] {
    const blocks = this.read(parent, (element) => {
      const content = element.name === "w:sdt" ? element.child("w:sdtContent") : undefined;
      if (element.name === "w:p") return this.paragraph(element, context);
      if (element.name === "w:tbl" && isPlainTable(element)) return this.table(element, context);
      if (content) return this.block("control", element, this.blocksIn(content, context));
      const object = { ...otherObject(element, this.origin), isInRun: false };
      return this.block("object", element, [], [{ text: "", format: NO_FORMAT, wrappers: [], object }]);
    });
    return blocks.flatMap(splitSectionBreak);
  }

  private read(parent: XmlElement, blockOf: (element: XmlElement, index: number) => Block): Block[] {
    const blocks: Block[] = [];
    for (const element of parent.children) {
      if (PROPERTIES.test(element.name)) continue;
      if (isRangeEdge(element)) this.adopt(element);
      else blocks.push(blockOf(element, blocks.length));
    }
    return blocks;
  }

  private adopt(element: XmlElement): void {
    const run = { text: "", format: NO_FORMAT, wrappers: [], object: rangeEdge(element, this.origin) };
    const last = element.parent?.children.findLast(({ name }) => name === "w:p" || name === "w:tbl");
    const goesBack =
      run.object.edge === "end" ? this.waiting.length === 0 : last && last.start < element.start;
    if (!goesBack || !this.previous) this.waiting.push(run);
    else {
      this.previous.runs.push(run);
      this.previous.isUnchanged = false;
    }
  }

  private paragraph(element: XmlElement, outer: InheritedFormat): Block {
    const properties = element.child("w:pPr");
    const context = outer.inParagraph(properties);
    const format = context.format(properties);
    this.previous = {
      ...this.block(
        "paragraph",
        element,
        [],
        [...this.waiting, ...readRuns(element, this.origin, context, storyOf)],
      ),
      format,
      isUnchanged: this.waiting.length === 0,
      headingLevel: context.headingLevel(format),
      listDepth: context.listDepth(format),
    };
    this.waiting = [];
    return this.previous;
  }

  private table(element: XmlElement, outer: InheritedFormat): Block {
    const formats = new TableFormats(element, this.origin, outer);
    const rows = this.read(element, (row, rowIndex) => {
      const count = row.childrenNamed("w:tc").length;
      const cells = this.read(row, (cell, index) => {
        const { format, context } = formats.ofCell(cell, rowIndex, index, count);
        return { ...this.block("cell", cell, this.blocksIn(cell, context)), format };
      });
      return { ...this.block("row", row, cells), format: formats.ofRow(row) };
    });
    return { ...this.block("table", element, rows), format: formats.ofTable };
  }
}

/** Content controls around rows or cells make a table one unit. */
function isPlainTable(table: XmlElement): boolean {
  const holdsOnly = ({ children }: XmlElement, name: string) =>
    children.every((child) => child.name === name || PROPERTIES.test(child.name) || isRangeEdge(child));
  return holdsOnly(table, "w:tr") && table.childrenNamed("w:tr").every((row) => holdsOnly(row, "w:tc"));
}
