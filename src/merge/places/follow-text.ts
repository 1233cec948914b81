import { PARAGRAPH } from "../drivers/sentences.ts";
import { Span, type TextKind } from "../text/span.ts";
import { followWords } from "./follow-words.ts";
import { type LinedText, PART_MARKER } from "./lined-text.ts";
import { type Place, type Range, withPlainSpaces } from "./place.ts";
import { type Unit, UnitMap } from "./unit-map.ts";

/** Markers are numbered anew with each added page, so their numbers identify nothing. */
const LINE: TextKind = {
  name: "line",
  order: "prose",
  value: ({ source }) => withPlainSpaces(source.replace(PART_MARKER, "[$1]")),
};
const PAGE: TextKind = { name: "page", order: "listed", value: ({ source }) => withPlainSpaces(source) };
/** A line that is no continuation of the one before. */
const OPENS_BLOCK = /^\s*([-*+|#[]|\d+[.)] |$)/;

/** Follows places from one version of a text to another. Each kind of unit is matched when it is first needed. */
export class TextFollower {
  private sentences?: UnitMap;
  private pages?: UnitMap;

  /** A table gives its rows as `lines`. */
  constructor(
    private readonly before: LinedText,
    private readonly after: LinedText,
    private readonly isProse: boolean,
    private lines?: UnitMap,
  ) {}

  /** Undefined if it is gone. Throws `OverBudget`. */
  follow(place: Place): Place | undefined {
    if (place.kind === "page") return this.followPage(place);
    const range =
      place.range && (place.kind === "line" ? this.followLine(place.range) : this.followQuote(place.range));
    const moved = range && this.after.placeOf(place.kind, range);
    return (
      moved && { ...moved, isEdited: withPlainSpaces(moved.text ?? "") !== withPlainSpaces(place.text ?? "") }
    );
  }

  private followPage({ page }: Place): Place | undefined {
    this.pages ??= this.mapOf(({ text, pages }) =>
      pages.map(({ start, end }) => new Span(PAGE, text, start, end)),
    );
    const partner = this.pages.partnerOf(this.before.pages.findIndex((old) => old.page === page));
    return partner === undefined ? undefined : { kind: "page", page: this.after.pages[partner]?.page };
  }

  private followLine(line: Range): Range | undefined {
    const lines = this.lineMap();
    const index = lines.indexAt(line.start);
    const old = lines.before[index];
    const successor = () => {
      const fresh = lines.after[lines.successorOf(index) ?? -1];
      return fresh && old && withoutFigures(fresh) === withoutFigures(old) ? fresh : undefined;
    };
    const partner =
      old && line.start <= old.end && (lines.after[lines.partnerOf(index) ?? -1] ?? successor());
    const indent = this.before.slice(line).search(/\S|$/);
    const start = partner
      ? partner.start
      : this.followSentences({ start: line.start + indent, end: line.end })?.start;
    return start === undefined ? undefined : this.after.lines[this.after.lineAt(start) - 1];
  }

  /** An unchanged line is the surest guide. In an edited one, a sentence is surer than the line around it. */
  private followQuote(quote: Range): Range | undefined {
    const lines = this.lineMap();
    const holdsOneSentence = (line: Unit) =>
      !this.isProse || new Span(PARAGRAPH, line.source, 0, line.source.length).children?.length === 1;
    return (
      across(lines, quote, (old, fresh) => old.value === fresh.value) ??
      this.followSentences(quote) ??
      across(lines, quote, holdsOneSentence) ??
      replacedInPlace(lines, quote) ??
      (this.sentences && replacedInPlace(this.sentences, quote))
    );
  }

  private followSentences(range: Range): Range | undefined {
    if (!this.isProse) return undefined;
    this.sentences ??= this.mapOf(sentencesOf);
    return across(this.sentences, range, () => true);
  }

  private lineMap(): UnitMap {
    this.lines ??= this.mapOf(({ text, lines }) =>
      lines.map(({ start, end }) => new Span(LINE, text, start, end)),
    );
    return this.lines;
  }

  private mapOf(unitsOf: (text: LinedText) => Unit[]): UnitMap {
    return new UnitMap(unitsOf(this.before), unitsOf(this.after));
  }
}

/** Follows both ends of a range, each in its own unit. They must stay about as close as they were. */
function across(map: UnitMap, range: Range, accepts: (old: Unit, fresh: Unit) => boolean): Range | undefined {
  const [first, last] = [map.indexAt(range.start), map.indexAt(range.end - 1)];
  const [from, to] = [first, last].map((index) => {
    const [old, at] = [map.before[index], map.partnerOf(index)];
    const fresh = map.after[at ?? -1];
    if (!old || !fresh || !accepts(old, fresh)) return undefined;
    const part = { start: Math.max(range.start, old.start), end: Math.min(range.end, old.end) };
    const moved = part.start < part.end ? followWords(old, fresh, part) : undefined;
    return moved && { ...moved, at: at as number };
  });
  const isTogether = from && to && to.at >= from.at && to.at - from.at <= 2 * (last - first);
  return isTogether ? { start: from.start, end: to.end } : undefined;
}

/** "Rent: 100" to "Rent: 120" keeps no word of its own, but nothing outside the quote has changed. */
function replacedInPlace(map: UnitMap, { start, end }: Range): Range | undefined {
  const index = map.indexAt(start);
  const [old, fresh] = [map.before[index], map.after[index < 0 ? -1 : (map.successorOf(index) ?? -1)]];
  if (!old || !fresh || end > old.end) return undefined;
  const [lead, trail] = [old.source.slice(0, start - old.start), old.source.slice(end - old.start)];
  const range = { start: fresh.start + lead.length, end: fresh.end - trail.length };
  const isFramed = fresh.source.startsWith(lead) && fresh.source.endsWith(trail) && range.start < range.end;
  return isFramed && (/\p{L}/u.test(lead + trail) || withoutFigures(old) === withoutFigures(fresh))
    ? range
    : undefined;
}

/** The first word stays, since a figure there is more likely an id. */
function withoutFigures({ value }: Unit): string {
  return value.replace(/(?<=\p{L}\W+)\d[\d.,]*/gu, "0");
}

function sentencesOf({ text, lines }: LinedText): Unit[] {
  const blocks: Range[] = [];
  let isOpen = false;
  for (const line of lines) {
    const source = text.slice(line.start, line.end);
    const last = blocks.at(-1);
    if (last && isOpen && !OPENS_BLOCK.test(source)) last.end = line.end;
    else if (/\S/.test(source) && !PART_MARKER.test(source)) blocks.push({ ...line });
    isOpen = /^\s*[^\s#|]/.test(source) && !PART_MARKER.test(source);
  }
  return blocks.flatMap(({ start, end }) => new Span(PARAGRAPH, text, start, end).children ?? []);
}
