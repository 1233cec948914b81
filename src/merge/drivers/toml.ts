import { parse, TomlError } from "smol-toml";
import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { OverBudget } from "../budget.ts";
import { Unreadable } from "../driver.ts";
import type { Fields } from "../engine/node.ts";
import { lineStartOf, Span, skip, type TextDriver, type TextKind, withoutSpaceBefore } from "../text/span.ts";
import { COMMENT, KEY } from "./data.ts";
import type { Member, Syntax, Value } from "./data-syntax.ts";

/** Up to the next comment or bracket that is in no string. Brackets are counted to tell a table's header from a line of an array. */
const PLAIN =
  /(?:[^"'#[\]]+|"""[\s\S]*?(?<!\\)(?:\\\\)*"{3,5}|'''[\s\S]*?'{3,5}|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'){0,1000}/y;
const REST_OF_LINE = /[^\n]*/y;
const HEADER_LINE = /(\[\[?)((?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\]\n"'])+)[^\r\n]*/y;
const MAX_TABLE_CHARACTERS = 1_000_000;
const SPACE = /[ \t\r\n]*/y;
const SYNTAX: Syntax = { trailingComment: /[ \t]*(?:,[ \t]*)?#[^\r\n]*/y };

interface Header {
  /** Of the comments right above it. */
  start: number;
  line: number;
  lineEnd: number;
  name: string;
  isArray: boolean;
}

/** Some tables that follow each other, up to `end`. */
interface Tables {
  headers: Header[];
  end: number;
}

const HEADER: TextKind = {
  name: "header",
  order: "free",
  rank: -1,
  duplicates: "one",
  label: () => "header",
};
const ABOVE: TextKind = { ...COMMENT, rank: -2 };
const gap: TextKind["gap"] = ({ next, nearby }) => nearby ?? (next.kind.rank === 1 ? "\n\n" : "\n");

/** A header, its keys, and in an array of tables also the tables that belong to this record. */
function contentOf({ text, start, data: { headers, end } }: Span<Tables>): Span[] {
  const [{ line, lineEnd }, ...inner] = headers as [Header, ...Header[]];
  return [
    ...(line > start ? [new Span(ABOVE, text, start, withoutSpaceBefore(text, line), "above")] : []),
    new Span(HEADER, text, line, lineEnd, ""),
    ...keysIn(text, lineEnd, inner[0]?.start ?? end),
    ...tablesOf(text, { headers: inner, end }),
  ];
}

const TABLE: TextKind<Tables> = {
  name: "key",
  order: "free",
  rank: 1,
  duplicates: "one",
  isGroup: true,
  read: contentOf,
  gap,
};
const RECORD: TextKind<Tables> = {
  name: "item",
  order: "listed",
  rank: 1,
  read: contentOf,
  fields: recordFields,
  gap,
};
const ARRAY: TextKind<Tables[]> = {
  ...(TABLE as TextKind),
  read: ({ text, data }) => data.map((record) => spanOf(RECORD, text, record)),
};
const DOCUMENT: TextKind = {
  name: "document",
  order: "free",
  read({ text }) {
    const headers = headersOf(text);
    return [
      ...keysIn(text, 0, headers[0]?.start ?? text.length),
      ...tablesOf(text, { headers, end: text.length }),
    ];
  },
  gap,
};

/** One parser checks the whole file quickly. The other gives positions but is far slower, so it reads only tables that both sides changed. */
export const toml: TextDriver = {
  name: "TOML",
  read: (text) => new Span(DOCUMENT, text, 0, text.length),
  check: (text) => void valuesIn(text),
};

function valuesIn(text: string) {
  return parsing(() => parse(text, { integersAsBigInt: "asNeeded", maxDepth: 100 }));
}

function parsing<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    // A value that is nested absurdly overflows the slower parser's stack.
    const isFault = error instanceof TomlError || error instanceof ParseError || error instanceof RangeError;
    throw isFault ? new Unreadable(`${error.message.split("\n")[0]}.`) : error;
  }
}

function headersOf(text: string): Header[] {
  const headers: Header[] = [];
  let [depth, commentStart, commentEnd] = [0, 0, -1];
  for (let at = skip(PLAIN, text, 0); at < text.length; at = skip(PLAIN, text, at)) {
    const start = at++;
    const mark = text[start];
    const lineStart = depth === 0 ? lineStartOf(text, start) : -1;
    const startsLine = depth === 0 && skip(SPACE, text, lineStart) === start;
    const followsComment = commentEnd >= 0 && lineStart === commentEnd + 1;
    if (mark === "#") {
      at = skip(REST_OF_LINE, text, start);
      if (startsLine) [commentStart, commentEnd] = [followsComment ? commentStart : start, at];
    } else if (mark === "[" && startsLine) {
      HEADER_LINE.lastIndex = start;
      const [line = "[", brackets, name = ""] = HEADER_LINE.exec(text) ?? [];
      at = start + line.length;
      headers.push({
        start: followsComment ? commentStart : start,
        line: start,
        lineEnd: at,
        name: name.replace(/"([^"]*)"|'([^']*)'|[ \t]/g, "$1$2"),
        isArray: brackets === "[[",
      });
    } else if (mark === "[" || mark === "]") depth += mark === "[" ? 1 : -1;
    else if (skip(PLAIN, text, start) > start) at = start;
  }
  return headers;
}

function tablesOf(text: string, { headers, end }: Tables): Span[] {
  const spans: Span[] = [];
  for (let at = 0; at < headers.length; ) {
    const { name, isArray } = headers[at] as Header;
    const records: Tables[] = [];
    do {
      const first = at++;
      while (isArray && headers[at]?.name.startsWith(`${name}.`)) at++;
      records.push({ headers: headers.slice(first, at), end: headers[at]?.start ?? end });
    } while (isArray && headers[at]?.name === name);
    const [first, last] = [records[0], records.at(-1)] as [Tables, Tables];
    const start = (first.headers[0] as Header).start;
    spans.push(
      isArray
        ? new Span(ARRAY, text, start, withoutSpaceBefore(text, last.end), name, records)
        : spanOf(TABLE, text, first, name),
    );
  }
  return spans;
}

function spanOf(kind: TextKind<Tables>, text: string, tables: Tables, key?: string): Span {
  return new Span(
    kind,
    text,
    (tables.headers[0] as Header).start,
    withoutSpaceBefore(text, tables.end),
    key,
    tables,
  );
}

function recordFields({ text, data: { headers, end } }: Span<Tables>): Fields {
  const values = valuesIn(text.slice(headers[0]?.lineEnd, headers[1]?.start ?? end));
  const isScalar = (name: string) =>
    name in values && (typeof values[name] !== "object" || values[name] instanceof Date);
  return {
    names: () => Object.keys(values).filter(isScalar),
    get: (name) => (isScalar(name) ? String(values[name]) : undefined),
  };
}

/** The keys in a stretch without headers, and the comment that ends it. */
function keysIn(text: string, start: number, end: number): Span[] {
  if (end - start > MAX_TABLE_CHARACTERS) throw new OverBudget("A table is too long to merge.");
  const source = text.slice(start, end);
  const valueFor = (node: AST.TOMLContentNode): Value => ({
    type: node.type === "TOMLArray" ? "list" : node.type === "TOMLInlineTable" ? "map" : "scalar",
    start: start + node.range[0],
    end: start + node.range[1],
    members: () =>
      node.type === "TOMLArray"
        ? node.elements.map((element) => ({ start: start + element.range[0], value: valueFor(element) }))
        : (node as AST.TOMLInlineTable).body.map(memberFor),
    plain: () =>
      node.type === "TOMLValue" && node.kind === "string"
        ? JSON.stringify(node.value)
        : source.slice(...node.range),
  });
  const memberFor = ({ key, value, range }: AST.TOMLKeyValue): Member => ({
    key: key.keys.map((part) => (part.type === "TOMLBare" ? part.name : part.value)).join("."),
    start: start + range[0],
    value: valueFor(value),
  });
  const pairs = source.trim()
    ? (parsing(() => parseTOML(source, { tomlVersion: "1.1" })).body[0].body as AST.TOMLKeyValue[])
    : [];
  let at = start;
  const spans = pairs.map(memberFor).map((member): Span => {
    const first = skip(SPACE, text, at);
    at = skip(SYNTAX.trailingComment, text, member.value.end);
    return new Span(KEY, text, first, at, member.key, { syntax: SYNTAX, member });
  });
  const first = skip(SPACE, text, at);
  return first < end
    ? [...spans, new Span(COMMENT, text, first, withoutSpaceBefore(text, end), "end")]
    : spans;
}
