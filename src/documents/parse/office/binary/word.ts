import { decodeText } from "../../decode-text.ts";
import { Fields } from "../../prose/fields.ts";
import type { Style } from "../../prose/marks.ts";
import { spellNumber } from "../../prose/numbers.ts";
import { Story } from "../../prose/story.ts";
import { symbolAt } from "../../prose/symbols.ts";
import type { Writer } from "../../prose/writer.ts";
import { orOmit, type ReadContext, type Reading, Unreadable } from "../../reading.ts";
import { joinLines, signed } from "../../text.ts";
import { writeObject } from "./objects.ts";
import { shapeId, writeShapeDetails } from "./office-art.ts";
import type { Storage } from "./storage.ts";
import { WordFile } from "./word-file.ts";
import { readFormState, WordDrawings, writeInlinePicture } from "./word-objects.ts";
import { CHARACTER, isOn, numberOf, PARAGRAPH, type Properties, rowLayout } from "./word-properties.ts";
import { WordStyles } from "./word-styles.ts";

const FIRST_WORD_97_VERSION = 106;
const IS_ENCRYPTED = 0x100;
const MARK = {
  picture: "\x01",
  shape: "\x08",
  cell: "\x07",
  fieldStart: "\x13",
  fieldResult: "\x14",
  fieldEnd: "\x15",
};
const PLAIN_FORMS: Record<string, string> = { "\t": "\t", "\v": "\n", "\x0e": "\n", "\x1e": "-" };
// biome-ignore lint/suspicious/noControlCharactersInRegex: Word marks structure with them
const [PARAGRAPH_END, TOKEN] = [/[\r\x07\f]/g, /[^\0-\x1f]+|./gs];
/** The first six parts of the story of headers are the lines above footnotes. Each section then has these six. */
const MARGINS = ["Header", "Header", "Footer", "Footer", "Header", "Footer"];

interface Range {
  start: number;
  end: number;
}

interface Note extends Range {
  kind: "Footnote" | "Endnote" | "Comment";
  /** Absent where the author typed a mark. */
  number?: string;
  author?: string;
}

/** DOC ([MS-DOC]). Libraries for it lose what its fonts and fields say. */
export function readWord(root: Storage, context: ReadContext): Reading {
  const main = root.stream("WordDocument") as Buffer;
  if (main.readUInt16LE(10) & IS_ENCRYPTED) throw Unreadable.encrypted();
  if (main.readUInt16LE(2) >= FIRST_WORD_97_VERSION)
    return { parts: [new WordReader(root, new WordFile(root, main), context).text()] };
  context.omit("the formatting, lists and changes of a Word 6 or 95 file");
  const text = decodeText(main.subarray(main.readUInt32LE(24), main.readUInt32LE(28)));
  return { parts: [text.replaceAll(MARK.cell.repeat(2), "\n").replaceAll(MARK.cell, " | ")] };
}

class WordReader {
  private readonly styles: WordStyles;
  private readonly drawings?: WordDrawings;
  /** Notes by the position of their reference, and text boxes by the id of their shape. Each is taken once. */
  private readonly notes = new Map<number, Note>();
  private readonly textBoxes = new Map<number | undefined, Range>();
  /** The next picture only shows an object that has been read. */
  private isPreviewNext = false;

  constructor(
    private readonly root: Storage,
    private readonly file: WordFile,
    private readonly context: ReadContext,
  ) {
    this.styles = new WordStyles(file, context);
    this.drawings = orOmit(context, "drawings", () => new WordDrawings(file));
    const authors = orOmit(context, "comments", () => file.commentAuthors());
    for (const [kind, story] of [
      ["Footnote", "footnote"],
      ["Endnote", "endnote"],
      ["Comment", "comment"],
    ] as const) {
      const texts = this.partsOf(story, 0);
      let count = 0;
      for (const [index, { start, data }] of file
        .entries(`${story}References`, kind === "Comment" ? 30 : 2)
        .entries()) {
        const isNumbered = kind !== "Comment" && data.readInt16LE() !== 0;
        const number = isNumbered
          ? spellNumber(++count, kind === "Endnote" ? "lowerRoman" : "decimal")
          : undefined;
        const author = kind === "Comment" ? authors?.[data.readUInt16LE(20)] : undefined;
        if (texts[index]) this.notes.set(start, { ...texts[index], kind, number, author });
      }
    }
    for (const story of ["textBoxes", "marginTextBoxes"] as const) {
      const inUse = this.partsOf(story, 22)
        .slice(0, -1)
        .filter(({ data }) => data.readUInt16LE(8) === 0);
      for (const box of inUse) this.textBoxes.set(box.data.readUInt32LE(14), box);
    }
  }

  text(): string {
    const parts = this.partsOf("margins", 0).slice(MARGINS.length);
    const margins = (label: string) =>
      new Set(
        parts.flatMap((part, at) =>
          MARGINS[at % MARGINS.length] === label ? this.read(part).text(label) : [],
        ),
      );
    const lines = [...margins("Header"), this.read(this.file.story("body")).text(), ...margins("Footer")];
    return joinLines([...lines, ...[...this.textBoxes.values()].map((box) => this.read(box).text("Frame"))]);
  }

  private partsOf(
    name: "footnote" | "endnote" | "comment" | "margins" | "textBoxes" | "marginTextBoxes",
    dataBytes: number,
  ) {
    const story = this.file.story(name);
    return this.file.entries(name, dataBytes).map(({ start, end, data }) => ({
      start: story.start + start,
      end: Math.min(story.start + end, story.end),
      data,
    }));
  }

  private read(range: Range): Writer {
    const { file } = this;
    const [story, fields] = [new Story(), new Fields(this.context)];
    const end = Math.min(range.end, file.text.length);
    for (let start = range.start; start < end; ) {
      PARAGRAPH_END.lastIndex = start;
      const mark = Math.min(PARAGRAPH_END.exec(file.text)?.index ?? end, end);
      const paragraph = file.paragraphAt(Math.min(mark, end - 1));
      const ofMark = file.characterAt(Math.min(mark, end - 1)).properties;
      const isDeleted = isOn([ofMark], CHARACTER.deleted);
      const has = (code: number) => !!numberOf(paragraph, code);
      const depth = numberOf(paragraph, PARAGRAPH.tableDepth) || Number(has(PARAGRAPH.inTable));
      const endsRow = depth > 0 && (has(PARAGRAPH.endsRow) || has(PARAGRAPH.endsInnerRow));
      // A page break has no properties of its own, and lies inside the next paragraph.
      const isNumbered =
        !isDeleted && !endsRow && file.text[mark] !== "\f" && !this.styles.ofRun(paragraph, ofMark).hidden;
      if (isNumbered) story.out.startItem(this.styles.nextMarker(paragraph));
      this.writeRuns({ start, end: mark }, paragraph, story.out, fields);
      if (endsRow) story.endRow(depth, rowLayout(paragraph));
      else if (depth > 0 && (file.text[mark] === MARK.cell || has(PARAGRAPH.endsInnerCell)))
        story.endCell(depth);
      else if (!isDeleted) story.endParagraph(depth);
      start = mark + 1;
    }
    if (fields.takes("")) this.context.omit("text after a field that does not end");
    return story.finish();
  }

  private writeRuns({ start, end }: Range, paragraph: Properties, out: Writer, fields: Fields): void {
    for (let at = start; at < end; ) {
      const { properties, end: runEnd } = this.file.characterAt(at);
      const text = this.file.text.slice(at, Math.min(runEnd, end));
      const style = this.styles.ofRun(paragraph, properties);
      // Tracked changes read as if they were accepted.
      const tokens = isOn([properties], CHARACTER.deleted) ? [] : text.matchAll(TOKEN);
      for (const { 0: token, index } of tokens)
        this.writeToken(token, at + index, { properties, style }, out, fields);
      at += text.length;
    }
  }

  private writeToken(
    token: string,
    position: number,
    { properties, style }: { properties: Properties; style: Style },
    out: Writer,
    fields: Fields,
  ): void {
    const { file, context } = this;
    const location = numberOf(properties, CHARACTER.location);
    const symbol = properties.get(CHARACTER.symbol);
    if (token === MARK.fieldStart) fields.begin();
    else if (token === MARK.fieldEnd) {
      fields.end(out, style);
      this.isPreviewNext = false;
    } else if (token === MARK.fieldResult) {
      fields.separate(out);
      const object = this.root.storage("ObjectPool")?.storage(`_${location}`);
      if (object) this.isPreviewNext = writeObject(object, "object", out, context);
    } else if (token === MARK.picture && location !== undefined) {
      const { current } = fields;
      if (current && !current.result)
        current.form ??= orOmit(context, "form fields", () => readFormState(file.data, location));
      else if (!this.isPreviewNext && !isOn([properties], CHARACTER.isFormData))
        orOmit(context, "pictures", () => writeInlinePicture(file.data, location, out, context));
    } else if (token === MARK.shape) this.writeShapes(position, out);
    else if (symbol && token >= " " && !fields.takes("")) {
      out.write(
        symbolAt(symbol.readUInt16LE(2), this.styles.fonts[symbol.readUInt16LE()]).repeat(token.length),
        { ...style, font: undefined },
      );
    } else if (!fields.takes(token)) out.write(token >= " " ? token : (PLAIN_FORMS[token] ?? ""), style);
    this.writeNote(position, out);
  }

  private writeNote(position: number, out: Writer): void {
    const note = this.notes.get(position);
    if (!note) return;
    this.notes.delete(position);
    if (note.number) out.note(note.kind, note.number, this.read(note));
    else out.aside(signed(this.read(note).text(note.kind), note.author));
  }

  private writeShapes(position: number, out: Writer): void {
    for (const shape of this.drawings?.anchored.get(position) ?? []) {
      const box = this.textBoxes.get(shapeId(shape));
      this.textBoxes.delete(shapeId(shape));
      if (box) out.aside(this.read(box).text("Frame"));
      writeShapeDetails(shape, (!this.isPreviewNext && this.drawings?.pictures) || [], out, this.context);
    }
  }
}
