import { escapeText, startTag, writeElement } from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import { Format, type Setting } from "../format.ts";
import type { Block, Run, Wrapper } from "../model.ts";
import { CHARACTERS } from "../read/runs.ts";
import type { Version } from "../read/version.ts";
import { joinSectionBreaks } from "../section-breaks.ts";
import { placedCells, widthsOf } from "../table-grid.ts";
import type { Ids } from "./ids.ts";
import type { Output } from "./output.ts";
import { writeSettings } from "./settings.ts";

const ELEMENTS = new Map(
  Object.entries(CHARACTERS)
    .toReversed()
    .map(([name, character]) => [character, `<${name}/>`]),
);
const SPECIAL = new RegExp(`([${[...ELEMENTS.keys()].join("")}])`);

/** Writes blocks from any version as the XML of one part of the output. */
export class BlockWriter {
  private readonly output: Output;
  private readonly ids: Ids;
  private readonly part: string;

  constructor(output: Output, ids: Ids, part: string) {
    this.output = output;
    this.ids = ids;
    this.part = part;
  }

  /** What goes between the tags of a body, a header, a note or a comment. */
  story({ blocks, format }: Block): string {
    return this.blocks(blocks) + this.format(format);
  }

  private blocks(blocks: Block[]): string {
    return joinSectionBreaks(blocks)
      .map((block) => this.block(block))
      .join("");
  }

  private block(block: Block): string {
    const { type, element, origin, format, blocks, runs } = block;
    const inside = () => this.blocks(blocks);
    if (type === "object") return this.copy(element.source, origin, element);
    if (type === "contents") return inside();
    if (type === "control") return this.around(element, origin, inside);
    if (type === "table")
      return this.around(
        element,
        origin,
        () => this.format(format) + blocks.map((row) => this.block(fitted(row, widthsOf(block)))).join(""),
      );
    if (type !== "paragraph") return this.around(element, origin, () => this.format(format) + inside());
    const isAsStored =
      block.isUnchanged &&
      origin === this.output.carrier &&
      [format, ...runs.map((run) => run.format)].every((one) => this.isAsStored(one));
    if (isAsStored) return this.copy(element.source, origin, element);
    const content = () => this.format(format) + this.runs(runs, 0);
    return element.name === "w:p"
      ? this.around(element, origin, content)
      : writeElement("w:p", {}, content());
  }

  /** Other content in an element. A content control keeps its settings. */
  private around(element: XmlElement, origin: Version, content: () => string): string {
    const { name, attributes, children } = element;
    const settings = children
      .filter((child) => /^w:(sdt|sdtEnd|smartTag|customXml)Pr$/.test(child.name))
      .map(({ source }) => source);
    const start = this.copy(startTag(name, attributes) + settings.join(""), origin, element);
    return name === "w:sdt"
      ? `${start}<w:sdtContent>${content()}</w:sdtContent></${name}>`
      : `${start}${content()}</${name}>`;
  }

  private runs(runs: Run[], depth: number): string {
    let xml = "";
    for (let at = 0; at < runs.length; ) {
      const start = at;
      const { wrappers, format, object } = runs[at++] as Run;
      const wrapper = wrappers[depth];
      if (wrapper) {
        while (isSameWrapper(wrapper, runs[at]?.wrappers[depth])) at++;
        const inside = runs.slice(start, at);
        xml += this.around(wrapper.element, wrapper.origin, () => this.runs(inside, depth + 1));
      } else if (object) {
        const content = this.ids.translate(
          object.xml ?? object.element.source,
          object.origin,
          object.element,
          this.part,
          object.story,
        );
        xml += object.isInRun ? this.run(format, content) : content;
      } else {
        const continues = (next?: Run) =>
          next &&
          !next.object &&
          next.wrappers.length === depth &&
          (next.format === format ||
            (next.format.detail === format.detail && !(next.format.stored && format.stored)));
        while (continues(runs[at])) at++;
        const text = runs
          .slice(start, at)
          .map((run) => run.text)
          .join("");
        xml += this.run(
          format,
          writeText(
            text,
            wrappers.some(({ element }) => element.name === "w:del"),
          ),
        );
      }
    }
    return xml;
  }

  private run(format: Format, content: string): string {
    return `<w:r>${this.format(format)}${content}</w:r>`;
  }

  private format(format: Format): string {
    const { stored, repeated, settings } = format;
    if (stored && this.isAsStored(format))
      return stored.elements.map((element) => this.copy(element.source, stored.origin, element)).join("");
    const kept = repeated.filter((setting) => !settings.has(setting.key) && !this.output.isNeedless(setting));
    const unique = new Map([...kept, ...settings.values()].map((setting) => [setting.key, setting]));
    return writeSettings([...unique.values()], ({ xml = "", origin }: Setting) =>
      this.copy(xml, origin, origin.root),
    );
  }

  private isAsStored({ stored, repeated, settings }: Format): boolean {
    if (!stored) return settings.size === 0;
    return (
      stored.origin === this.output.carrier && !repeated.some((setting) => this.output.isNeedless(setting))
    );
  }

  private copy(xml: string, origin: Version, from: XmlElement): string {
    return this.ids.translate(xml, origin, from, this.part);
  }
}

function isSameWrapper(a: Wrapper, b: Wrapper | undefined): boolean {
  return a === b || (a.element.name === "w:hyperlink" && a.meaning === b?.meaning);
}

function writeText(text: string, isDeleted: boolean): string {
  const name = isDeleted ? "w:delText" : "w:t";
  return text
    .split(SPECIAL)
    .map(
      (piece) =>
        ELEMENTS.get(piece) ?? (piece && writeElement(name, { "xml:space": "preserve" }, escapeText(piece))),
    )
    .join("");
}

/** A cell that was as wide as its columns stays so when the other writer has resized them. */
function fitted(row: Block, widths: number[]): Block {
  const sum = (all: number[], from: number, span: number) =>
    all.slice(from, from + span).reduce((total, width) => total + width, 0);
  const blocks = placedCells(row).map(({ cell, column, span }) => {
    const setting = cell.format.settings.get("tcPr/tcW");
    const [own, wanted] = [Number.parseFloat(setting?.meaning ?? ""), sum(widths, column, span)];
    if (!setting?.meaning.endsWith("dxa") || !wanted || Math.abs(own - wanted) <= 2 * span) return cell;
    const grid =
      cell.element.parent?.parent
        ?.child("w:tblGrid")
        ?.children.map(({ attributes }) => Number(attributes["w:w"])) ?? [];
    const followedGrid = grid.some((_, at) => Math.abs(sum(grid, at, span) - own) <= 2 * span);
    if (!followedGrid || grid.every((width, at) => Math.abs(width - (widths[at] ?? 0)) <= 2)) return cell;
    const width = { ...setting, meaning: `${wanted} dxa`, xml: `<w:tcW w:w="${wanted}" w:type="dxa"/>` };
    return { ...cell, format: new Format([...cell.format.settings.values(), width], cell.format.repeated) };
  });
  return { ...row, blocks };
}
