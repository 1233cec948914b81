import type { Driver } from "../driver.ts";
import type { Combined, Fields, Kind, Node } from "../engine/node.ts";

/** A kind of node in a text file, with how to read it and how to write its children back. */
export interface TextKind<Data = unknown> extends Kind {
  /** Finds the children, on first use. Whatever lies between them must be layout alone. */
  read?(span: Span<Data>): Span[] | undefined;
  /** By default a unit's source, or its children's values. */
  value?(span: Span<Data>): string;
  fields?(span: Span<Data>): Fields | undefined;
  /** The layout between two children that are neighbours in no version. `nearby` is what one of them had beside it. */
  gap?(between: { parent: Span; previous: Span; next: Span; nearby?: string }): string;
  /** Mends what depends on all the children, such as commas and the numbers of a list. */
  finish?(written: Written, merged: Combined): void;
}

/** A container's text in parts. `gaps` has one more: what comes before the first child and after the last. */
export interface Written {
  pieces: string[];
  gaps: string[];
}

/** A node that is a stretch of a text. */
export class Span<Data = unknown> implements Node {
  readonly source: string;
  /** What the driver's parser found here. */
  readonly data: Data;
  private known?: Span[] | null;
  private meaning?: string;

  constructor(
    readonly kind: TextKind<Data>,
    /** The whole text, of which this is `start` up to `end`. */
    readonly text: string,
    readonly start: number,
    readonly end: number,
    readonly key?: string,
    data?: Data,
  ) {
    this.source = text.slice(start, end);
    this.data = data as Data;
  }

  get children(): Span[] | undefined {
    if (this.known === undefined) this.known = this.kind.read?.(this) ?? null;
    return this.known ?? undefined;
  }

  get value(): string {
    this.meaning ??= this.kind.value?.(this) ?? this.children?.map(valueInParent).join("\n") ?? this.source;
    return this.meaning;
  }

  get fields(): Fields | undefined {
    return this.kind.fields?.(this);
  }
}

/** The brackets keep a nested node from reading as several. */
function valueInParent(child: Span): string {
  return child.children ? `(${child.value})` : child.value;
}

/** A node that stands in no file. */
export function literal(kind: TextKind, source: string): Span {
  return new Span(kind, source, 0, source.length);
}

/** Reads one format of text. Spans need no writer of their own. */
export interface TextDriver extends Omit<Driver<string>, "write"> {
  /** The text ends with a line break, unless it is empty. */
  read(text: string, path: string): Span;
  /** Two new files whose titles differ are different files, and do not merge. */
  title?(root: Span): string | undefined;
  /** Whether lines that two writers added at the end can simply follow each other, without a look at the rest. */
  concatenates?(theirs: string, mine: string): boolean;
  /** What stays of a file whose creation is undone, when others have added to it. By default nothing. */
  header?(text: string, path: string): string;
}

/** Only ASCII counts as white space: in a legacy encoding, any other byte may be part of a letter. */
export function isSpace(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return code === 32 || code === 10 || code === 13 || code === 9;
}

export function withoutSpaceBefore(text: string, end: number, start = 0): number {
  let at = end;
  while (at > start && isSpace(text, at - 1)) at--;
  return at;
}

/** Where a sticky pattern ends when it is tried at `from`; `from` itself if it fails. */
export function skip(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}

export function lineStartOf(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;
}

/** Where a span starts, for a `where`. */
export function lineLabel(node: Node): string {
  const { text, start } = node as Span;
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < start; at = text.indexOf("\n", at + 1)) line++;
  return `line ${line}`;
}
