import {
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  YAMLException,
} from "js-yaml";
import type { Fields } from "../engine/node.ts";
import { type Driver, Span, skip, type TextKind, Unreadable, withoutSpaceBefore } from "../text/span.ts";
import { COMMENT, dataRoot, fieldsOf, RECORD } from "./data.ts";
import type { Member, Part, Syntax, Value } from "./data-syntax.ts";

const LAYOUT = /[ \t\r\n,]*(?:#[^\n]*[ \t\r\n,]*)*/y;
const TRAILING = /[ \t]*,?[ \t]*#[^\r\n]*/y;
const SPACE = /[ \t\r\n]*/y;
const MARKER = /^---[ \t]*\r?\n/gm;
/** Unquoted, these may be something other than a string. */
const MAY_BE_TYPED = /^([-+.\d~]|(true|false|null|yes|no|on|off|y|n)$|$)/i;
const SYNTAX: Syntax = { trailingComment: TRAILING };

const DOCUMENT: TextKind<Part> = {
  ...RECORD,
  name: "document",
  twins: "one",
  fields: ({ data }) => documentFields(data.member.value),
};
const ONLY_DOCUMENT: TextKind<Part> = { ...DOCUMENT, label: () => "", fields: undefined, isRenamable: true };

const STREAM: TextKind<Span[]> = {
  name: "stream",
  order: "listed",
  read: ({ data }) => data,
  gap: () => "\n---\n",
};

export const yaml: Driver = {
  name: "YAML",
  read(text) {
    const markers = [...text.matchAll(MARKER)];
    const stretches = [0, ...markers.map(({ 0: marker, index }) => index + marker.length)]
      .map(
        (start, at) => [start, withoutSpaceBefore(text, markers[at]?.index ?? text.length, start)] as const,
      )
      .filter(([start, end]) => end > start);
    const isComment = ([start, end]: readonly [number, number]) => skip(LAYOUT, text, start) >= end;
    const isAlone = stretches.filter((stretch) => !isComment(stretch)).length === 1;
    const documents = stretches.map(([start, end]): Span => {
      if (isComment([start, end])) return new Span(COMMENT, text, start, end, "");
      const { data } = readYaml(text, start, end);
      return new Span(isAlone ? ONLY_DOCUMENT : DOCUMENT, text, start, end, isAlone ? "" : undefined, data);
    });
    return new Span(STREAM, text, 0, text.length, undefined, documents);
  },
};

/** One document, which may be part of a larger text. */
export function readYaml(text: string, start: number, end: number): Span<Part> {
  const source = text.slice(start, end);
  let events: Event[];
  try {
    events = parseEvents(source, {});
  } catch (error) {
    throw error instanceof YAMLException ? new Unreadable(`${error.reason}.`) : error;
  }
  return dataRoot(text, start, end, new Reader(source, start, events).document(), SYNTAX);
}

/** A Kubernetes object is known by its kind and its name together. */
function documentFields(value: Value): Fields | undefined {
  const own = fieldsOf(value);
  const metadata = own?.get("kind") && value.members().find(({ key }) => key === "metadata");
  const name = metadata ? fieldsOf(metadata.value)?.get("name") : undefined;
  return name === undefined ? own : { names: () => ["id"], get: () => `${own?.get("kind")} ${name}` };
}

class YamlValue implements Value {
  type: Value["type"] = "scalar";
  start: number;
  end: number;
  isBlock = false;
  found: Member[] | undefined;
  private readonly reader: Reader;
  private readonly event?: ScalarEvent;

  constructor(reader: Reader, start: number, end: number, event?: ScalarEvent) {
    this.reader = reader;
    this.start = reader.offset + start;
    this.end = reader.offset + end;
    this.event = event;
  }

  members(): Member[] {
    return this.found ?? [];
  }

  plain(): string {
    const { event, reader } = this;
    const written = reader.source.slice(this.start - reader.offset, this.end - reader.offset);
    if (!event || event.anchorStart >= 0 || event.tagStart >= 0) return written;
    const value = getScalarValue(reader.source, event);
    return event.style === SCALAR_STYLE.PLAIN && MAY_BE_TYPED.test(value) ? value : JSON.stringify(value);
  }
}

/** Turns the parser's events into values that know where they start and end, which the events tell only of scalars. */
class Reader {
  readonly source: string;
  readonly offset: number;
  private readonly events: Event[];
  private readonly anchors = new Set<string>();
  private next = 1;

  constructor(source: string, offset: number, events: Event[]) {
    this.source = source;
    this.offset = offset;
    this.events = events;
  }

  document(): Value {
    const { events, source } = this;
    const [first] = events;
    if (!first) return new YamlValue(this, source.length, source.length);
    // Comments at the top are about the file, not about its first member.
    const value = this.value(skip(LAYOUT, source, 0), true);
    const isPlain = first.type === EVENT_ID.DOCUMENT && !first.explicitStart && !first.explicitEnd;
    if (!isPlain || this.next + 1 < events.length)
      throw new Unreadable("it has directives or marks that are not read.");
    return value;
  }

  /** The next value, which lies at or after `from`. */
  private value(from: number, isFirst = false): YamlValue {
    const { source } = this;
    const event = this.events[this.next++] as Exclude<Event, { type: 1 | 6 }>;
    const name = event.anchorStart < 0 ? undefined : source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      if (!this.anchors.has(name as string)) throw new Unreadable(`the alias *${name} has no anchor.`);
      return new YamlValue(this, event.anchorStart - 1, event.anchorEnd);
    }
    if (name !== undefined) this.anchors.add(name);
    const afterProperties = Math.max(from, event.anchorEnd, event.tagEnd);
    if (event.type !== EVENT_ID.SCALAR) {
      const isBlock = event.style === COLLECTION_STYLE.BLOCK;
      const start = isBlock
        ? skip(
            SPACE,
            source,
            isFirst && afterProperties === from ? from : skip(TRAILING, source, afterProperties),
          )
        : event.start;
      return this.collection(event.type === EVENT_ID.MAPPING, isBlock, start);
    }
    if (event.valueStart < 0)
      return new YamlValue(this, afterProperties > from ? skip(LAYOUT, source, from) : from, afterProperties);
    const isQuoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
    const end = isQuoted ? event.valueEnd + 1 : withoutSpaceBefore(source, event.valueEnd);
    const value = new YamlValue(this, skip(LAYOUT, source, from), end, event);
    if (event.style === SCALAR_STYLE.LITERAL_BLOCK) value.type = "lines";
    return value;
  }

  private collection(isMap: boolean, isBlock: boolean, start: number): YamlValue {
    const { source, offset } = this;
    // The map in `[a: 1]` has no brackets of its own.
    const hasBrackets = !isBlock && source[start] === (isMap ? "{" : "[");
    const members: Member[] = [];
    let isRegular = isBlock || hasBrackets;
    let at = hasBrackets ? start + 1 : start;
    while (this.events[this.next]?.type !== EVENT_ID.POP) {
      const first = skip(LAYOUT, source, at);
      let key: string | undefined;
      at = isBlock && !isMap ? first + 1 : first;
      if (isMap) {
        const isExplicit = source[first] === "?" && skip(SPACE, source, first + 1) > first + 1;
        const name = this.value(isExplicit ? first + 1 : first);
        isRegular &&= !isExplicit && name.type === "scalar";
        key = name.plain().replace(/^"(.*)"$/s, "$1");
        const colon = skip(isExplicit ? LAYOUT : SPACE, source, name.end - offset);
        at = source[colon] === ":" ? colon + 1 : name.end - offset;
      }
      const value = this.value(at);
      members.push({ key, start: offset + first, value });
      at = value.end - offset;
    }
    this.next++;
    const end = hasBrackets ? skip(LAYOUT, source, at) + 1 : isBlock ? skip(TRAILING, source, at) : at;
    const value = new YamlValue(this, start, end);
    if (isRegular) Object.assign(value, { type: isMap ? "map" : "list", isBlock, found: members });
    return value;
  }
}
