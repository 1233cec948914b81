import { bisect } from "../../collections/bisect.ts";
import { withoutSpaceBefore } from "../text/span.ts";
import { type Place, type Range, shortText } from "./place.ts";

export const PART_MARKER = /^\[(page|slide|sheet) (\d+)\]$/;

/** A file's text or a document's parsed text, with its lines and pages. */
export class LinedText {
  readonly text: string;
  readonly lines: Range[] = [];
  /** Pages or slides, without their markers. */
  readonly pages: (Range & { page: number })[] = [];

  constructor(
    text: string,
    readonly isParsed: boolean,
  ) {
    this.text = text.replace(/^\ufeff/, "").replace(text.includes("\n") ? /\r\n/g : /\r/g, "\n");
    for (let start = 0; start < this.text.length; ) {
      const next = this.text.indexOf("\n", start);
      const end = next < 0 ? this.text.length : next;
      this.lines.push({ start, end });
      if (isParsed && this.text[start] === "[") this.notePage({ start, end });
      start = end + 1;
    }
  }

  slice({ start, end }: Range): string {
    return this.text.slice(start, end);
  }

  lineAt(offset: number): number {
    return indexAt(this.lines, offset) + 1;
  }

  pageAt(offset: number): number | undefined {
    return this.pages[indexAt(this.pages, offset)]?.page;
  }

  placeOf(kind: Place["kind"], range: Range): Place {
    const text = shortText(this.slice(range));
    return { kind, range, line: this.lineAt(range.start), page: this.pageAt(range.start), text };
  }

  private notePage(line: Range): void {
    const [, part, number] = PART_MARKER.exec(this.slice(line)) ?? [];
    if (!part || part === "sheet") return;
    const previous = this.pages.at(-1);
    if (previous) previous.end = withoutSpaceBefore(this.text, line.start, previous.start);
    this.pages.push({ start: line.end, end: this.text.length, page: Number(number) });
  }
}

/** The last of some ranges in order that starts at or before `offset`; -1 if none does. */
export function indexAt(ranges: readonly Range[], offset: number): number {
  return bisect(ranges.length, (index) => (ranges[index] as Range).start <= offset) - 1;
}
