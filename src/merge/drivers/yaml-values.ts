import {
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from "js-yaml";
import { Unreadable } from "../driver.ts";
import { isSpace, skip, withoutSpaceBefore } from "../text/span.ts";
import type { Member, Value } from "./data-syntax.ts";

export const TRAILING_COMMENT = /[ \t]*(?:,[ \t]*)?#[^\r\n]*/y;
const SPACE = /[ \t\r\n]*/y;
/** Unquoted, these may be something other than a string. */
const MAY_BE_TYPED = /^([-+.\d~]|(true|false|null|yes|no|on|off|y|n)$|$)/i;
const TYPES = ["scalar", "lines", "map", "list"] as const;
const [SCALAR, LINES, MAP, LIST] = [0, 1, 2, 3];

type ValueEvent = Exclude<Event, { type: typeof EVENT_ID.DOCUMENT | typeof EVENT_ID.POP }>;

/** The value of the one document between `start` and `end`. */
export function yamlValue(text: string, start: number, end: number): Value {
  return new YamlValue(new Positions(text.slice(start, end), start), 1);
}

/** Passes over white space, commas and comments. */
export function skipLayout(text: string, from: number): number {
  let at = from;
  for (;;) {
    while (isSpace(text, at) || text[at] === ",") at++;
    if (text[at] !== "#") return at;
    at = text.indexOf("\n", at);
    if (at < 0) return text.length;
  }
}

/** Where each of the parser's events starts and ends, which it tells only in part. The arrays go by event. */
class Positions {
  readonly events: Event[];
  readonly types: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** For a member's value: where its key or dash begins. */
  readonly memberStarts: Int32Array;
  /** The event after all that is in this one. */
  readonly nexts: Int32Array;
  private readonly anchors = new Set<string>();

  constructor(
    readonly source: string,
    readonly offset: number,
  ) {
    try {
      this.events = parseEvents(source, {});
    } catch (error) {
      throw error instanceof YAMLException ? new Unreadable(`${error.reason}.`) : error;
    }
    const [document] = this.events;
    const length = Math.max(this.events.length, 2);
    this.types = new Uint8Array(length);
    this.starts = new Int32Array(length);
    this.ends = new Int32Array(length);
    this.memberStarts = new Int32Array(length);
    this.nexts = new Int32Array(length);
    if (!document) return;
    // Comments at the top are about the file, not about its first member.
    this.place(1, skipLayout(source, 0));
    const isPlain = document.type === EVENT_ID.DOCUMENT && !document.explicitStart && !document.explicitEnd;
    if (!isPlain || this.nexts[1] !== length - 1)
      throw new Unreadable("it has directives or marks that are not read.");
  }

  /** Places a value that lies at or after `from`, and returns its end. */
  private place(index: number, from: number): number {
    const { source } = this;
    const event = this.events[index] as ValueEvent;
    if (event.anchorStart >= 0) this.noteAnchor(event);
    if (event.type === EVENT_ID.ALIAS) return this.set(index, SCALAR, event.anchorStart - 1, event.anchorEnd);
    const afterProperties = Math.max(from, event.anchorEnd, event.tagEnd);
    if (event.type !== EVENT_ID.SCALAR) {
      const isBlock = event.style === COLLECTION_STYLE.BLOCK;
      const start = isBlock
        ? skip(SPACE, source, skip(TRAILING_COMMENT, source, afterProperties))
        : event.start;
      return this.placeCollection(index, event.type === EVENT_ID.MAPPING, isBlock, start);
    }
    if (event.valueStart < 0)
      return this.set(
        index,
        SCALAR,
        afterProperties > from ? skipLayout(source, from) : from,
        afterProperties,
      );
    const isQuoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
    const end = isQuoted ? event.valueEnd + 1 : withoutSpaceBefore(source, event.valueEnd);
    return this.set(
      index,
      event.style === SCALAR_STYLE.LITERAL_BLOCK ? LINES : SCALAR,
      skipLayout(source, from),
      end,
    );
  }

  private placeCollection(index: number, isMap: boolean, isBlock: boolean, start: number): number {
    const { source, nexts } = this;
    // The map in `[a: 1]` has no brackets of its own. Such forms, and keys that are no scalars, are not divided.
    const hasBrackets = !isBlock && source[start] === (isMap ? "{" : "[");
    let isRegular = isBlock || hasBrackets;
    let at = hasBrackets ? start + 1 : start;
    let next = index + 1;
    for (; this.events[next]?.type !== EVENT_ID.POP; next = nexts[next] as number) {
      const first = skipLayout(source, at);
      at = isBlock && !isMap ? first + 1 : first;
      if (isMap) {
        const isExplicit = source[first] === "?" && isSpace(source, first + 1);
        const keyEnd = this.place(next, isExplicit ? first + 1 : first);
        isRegular &&= !isExplicit && this.types[next] === SCALAR;
        const colon = skipLayout(source, keyEnd);
        at = source[colon] === ":" ? colon + 1 : keyEnd;
        next = nexts[next] as number;
      }
      this.memberStarts[next] = first;
      at = this.place(next, at);
    }
    const end = hasBrackets ? skipLayout(source, at) + 1 : isBlock ? skip(TRAILING_COMMENT, source, at) : at;
    return this.set(index, !isRegular ? SCALAR : isMap ? MAP : LIST, start, end, next + 1);
  }

  private noteAnchor({ type, anchorStart, anchorEnd }: ValueEvent): void {
    const name = this.source.slice(anchorStart, anchorEnd);
    if (type !== EVENT_ID.ALIAS) this.anchors.add(name);
    else if (!this.anchors.has(name)) throw new Unreadable(`the alias *${name} has no anchor.`);
  }

  private set(index: number, type: number, start: number, end: number, next = index + 1): number {
    this.types[index] = type;
    this.starts[index] = start;
    this.ends[index] = end;
    this.nexts[index] = next;
    return end;
  }
}

class YamlValue implements Value {
  readonly start: number;
  readonly end: number;

  constructor(
    private readonly positions: Positions,
    private readonly index: number,
  ) {
    this.start = positions.offset + (positions.starts[index] as number);
    this.end = positions.offset + (positions.ends[index] as number);
  }

  get type(): Value["type"] {
    return TYPES[this.positions.types[this.index] as number] as Value["type"];
  }

  get isBlock(): boolean {
    const event = this.positions.events[this.index];
    return (
      (event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE) &&
      event.style === COLLECTION_STYLE.BLOCK
    );
  }

  members(): Member[] {
    const { positions, index } = this;
    const { nexts, memberStarts, offset } = positions;
    const members: Member[] = [];
    for (let next = index + 1; next < (nexts[index] as number) - 1; next = nexts[next] as number) {
      const key = this.type === "map" ? unquoted(new YamlValue(positions, next).plain()) : undefined;
      if (key !== undefined) next = nexts[next] as number;
      members.push({
        key,
        start: offset + (memberStarts[next] as number),
        value: new YamlValue(positions, next),
      });
    }
    return members;
  }

  plain(): string {
    const { source, events, offset } = this.positions;
    const event = events[this.index];
    const isBare =
      event?.type === EVENT_ID.SCALAR && event.valueStart >= 0 && event.anchorStart < 0 && event.tagStart < 0;
    if (!isBare) return source.slice(this.start - offset, this.end - offset);
    const value = getScalarValue(source, event);
    return event.style === SCALAR_STYLE.PLAIN && MAY_BE_TYPED.test(value) ? value : JSON.stringify(value);
  }
}

function unquoted(plain: string): string {
  return plain.startsWith('"') ? plain.slice(1, -1) : plain;
}
