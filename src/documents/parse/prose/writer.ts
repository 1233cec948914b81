import { joinLines, labelled, oneLine } from "../text.ts";
import { markedText, type Run, type Style } from "./marks.ts";
import { fromSymbolFont } from "./symbols.ts";

export const BULLET = "-";

export interface Line {
  text: string;
  /** It follows the paragraph or table row that it would have interrupted. */
  isAside?: boolean;
  /** A short form, to be added to the line before it. */
  suffix?: string;
}

/** A place in a paragraph. */
export interface Position {
  runs: Run[];
  index: number;
}

/** Collects text for any format: a line for each paragraph, followed by its notes, links and pictures. */
export class Writer {
  readonly lines: Line[] = [];
  hasTable = false;
  private runs: Run[] = [];
  private asides: (Line & { linkText?: string })[] = [];
  private marker = "";

  static of(text: string): Writer {
    const writer = new Writer();
    writer.write(text);
    return writer;
  }

  write(text: string, style: Style = {}): void {
    if (text) this.runs.push({ text: fromSymbolFont(text, style.font), style });
  }

  aside(text: string): void {
    if (text.trim()) this.asides.push({ text, isAside: true });
  }

  position(): Position {
    return { runs: this.runs, index: this.runs.length };
  }

  /** Makes a link of what was written since `start`. */
  link(address: string | undefined, start = this.position()): void {
    if (!address) return;
    const linkText = oneLine(markedText(start.runs.slice(start.index)));
    if ([address, address.replace(/^mailto:|^tel:|\/$/g, "")].includes(linkText)) return;
    const suffix = `<${oneLine(address)}>`;
    const text = labelled("Link", `${linkText} ${suffix}`);
    if (this.asides.at(-1)?.text !== text) this.asides.push({ text, isAside: true, suffix, linkText });
  }

  /** Writes a reference, and the note after the paragraph. */
  note(kind: string, number: string, note: Writer): void {
    this.write(`[^${number}]`);
    this.aside(note.text(`${kind} ${number}`));
  }

  /** Ruby is small print above a word that says how to read it. */
  ruby(base: string, reading: string, style?: Style): void {
    this.write(base, style);
    if (reading.trim()) this.aside(`Ruby: ${oneLine(base)} (${oneLine(reading)})`);
  }

  /** The next paragraph with text begins with this bullet or number. */
  startItem(marker = ""): void {
    if (this.marker) this.endItem();
    this.marker = marker.trim();
  }

  /** A number shows even where no text follows it, as in a table's first column. */
  endItem(): void {
    this.endParagraph();
    if (this.marker && this.marker !== BULLET) this.lines.push({ text: this.marker });
    this.marker = "";
  }

  endParagraph(): void {
    if (this.runs.length === 0 && this.asides.length === 0) return;
    const marked = markedText(this.runs);
    const isVerbatim = this.runs.some((run) => run.style.verbatim);
    const text = isVerbatim ? marked : marked.replace(/ {2,}/g, " ").replaceAll("\n ", "\n").trim();
    if (text.trim()) {
      this.lines.push({ text: this.marker ? `${this.marker} ${text}` : text });
      this.marker = "";
    }
    for (const [index, { linkText, suffix, ...aside }] of this.asides.entries())
      this.lines.push(index === 0 && text && linkText === text ? { ...aside, suffix } : aside);
    this.runs = [];
    this.asides = [];
  }

  append(other: Writer): void {
    this.endParagraph();
    other.endItem();
    for (const line of other.lines) this.lines.push(line);
    this.hasTable ||= other.hasTable;
  }

  /** The paragraphs alone. */
  ownLines(): string[] {
    this.endItem();
    return this.lines.flatMap((line) => (line.isAside ? [] : line.text));
  }

  asideLines(): string[] {
    this.endItem();
    return this.lines.flatMap((line) => (line.isAside ? line.text : []));
  }

  /** Everything, with the label before the first paragraph. */
  text(label?: string): string {
    this.endItem();
    const first = label ? this.lines.find((line) => !line.isAside) : undefined;
    const texts: string[] = [];
    for (const line of this.lines) {
      if (line.suffix) texts.push(`${texts.pop()} ${line.suffix}`);
      else texts.push(label && line === first ? labelled(label, line.text) : line.text);
    }
    return joinLines(texts);
  }
}
