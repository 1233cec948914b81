import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { Unreadable } from "../driver.ts";
import { Span, type TextDriver, type TextKind, withoutSpaceBefore } from "../text/span.ts";
import { nonBlankLines } from "./code.ts";
import { dataRoot, RECORD } from "./data.ts";
import type { Member, Part, Syntax, Value } from "./data-syntax.ts";

const MAX_DEPTH = 200;

export const JSON_SYNTAX: Syntax = {
  trailingComment: /[ \t]*(?:,[ \t]*)?(?:\/\/[^\r\n]*|\/\*[^\n]*?\*\/(?=[ \t]*(?:,[ \t]*)?\r?\n))/y,
};

/** JSON, also with comments and trailing commas. */
export const json: TextDriver = { name: "JSON", read: (text) => readJson(text, JSON_SYNTAX) };

const LINE: TextKind<Part> = { ...RECORD, duplicates: "both" };
const LINES: TextKind = {
  name: "records",
  order: "listed",
  isGroup: true,
  read: (span) =>
    nonBlankLines(span).map(({ first, end }) =>
      dataRoot(span.text, first, end, new LineValue(span.text, first, end), JSON_SYNTAX, LINE),
    ),
};

export const jsonLines: TextDriver = {
  name: "JSON Lines",
  read: (text) => new Span(LINES, text, 0, text.length),
  check(text) {
    for (const line of text.split("\n")) if (line.trim()) parseLine(line);
  },
};

export function readJson(text: string, syntax: Syntax): Span {
  return dataRoot(text, 0, text.length, new JsonValue(text, tokensOf(text, 0, text.length), 0), syntax);
}

function parseLine(line: string): void {
  try {
    JSON.parse(line);
  } catch {
    throw new Unreadable(`a line starts ${JSON.stringify(line.slice(0, 40))}.`);
  }
}

/** A line is parsed when it is looked into, which most lines of a long file never are. */
class LineValue implements Value {
  readonly type: Value["type"];
  readonly end: number;

  constructor(
    private readonly text: string,
    readonly start: number,
    end: number,
  ) {
    this.end = withoutSpaceBefore(text, end);
    this.type = typeAt(text, start);
  }

  members(): Member[] {
    return this.parsed().members();
  }

  plain(): string {
    return this.parsed().plain();
  }

  private parsed(): Value {
    return new JsonValue(this.text, tokensOf(this.text, this.start, this.end), 0);
  }
}

/** Three numbers for each key and value, in the order of the text: its start, its end, and the index after all that is in it. */
type Tokens = number[];

/** A tree of objects would take several times as long to build, and most of it is never read. */
function tokensOf(text: string, from: number, to: number): Tokens {
  const tokens: Tokens = [];
  const open: number[] = [];
  const begin = (offset: number) => {
    if (open.push(tokens.length) > MAX_DEPTH)
      throw new Unreadable(`it is nested more than ${MAX_DEPTH} deep.`);
    tokens.push(from + offset, 0, 0);
  };
  const end = (offset: number) => {
    const at = open.pop() as number;
    tokens[at + 1] = from + offset + 1;
    tokens[at + 2] = tokens.length;
  };
  const scalar = (_: unknown, offset: number, length: number) =>
    void tokens.push(from + offset, from + offset + length, tokens.length + 3);
  const onError = (code: ParseErrorCode, _offset: number, _length: number, line: number) => {
    throw new Unreadable(`${printParseErrorCode(code)} in line ${line + 1}.`);
  };
  const visitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty: scalar,
    onLiteralValue: scalar,
    onError,
  };
  visit(text.slice(from, to), visitor, { allowTrailingComma: true });
  return tokens;
}

function typeAt(text: string, start: number): Value["type"] {
  return text[start] === "{" ? "map" : text[start] === "[" ? "list" : "scalar";
}

class JsonValue implements Value {
  readonly type: Value["type"];
  readonly start: number;
  readonly end: number;

  constructor(
    private readonly text: string,
    private readonly tokens: Tokens,
    private readonly at: number,
  ) {
    this.start = tokens[at] as number;
    this.end = tokens[at + 1] as number;
    this.type = typeAt(text, this.start);
  }

  members(): Member[] {
    const { text, tokens } = this;
    const members: Member[] = [];
    for (let at = this.at + 3; at < (tokens[this.at + 2] as number); at = tokens[at + 2] as number) {
      const start = tokens[at] as number;
      let key: string | undefined;
      if (this.type === "map") {
        key = text.slice(start + 1, (tokens[at + 1] as number) - 1);
        if (key.includes("\\")) key = JSON.parse(`"${key}"`) as string;
        at += 3;
      }
      members.push({ key, start, value: new JsonValue(text, tokens, at) });
    }
    return members;
  }

  plain(): string {
    const source = this.text.slice(this.start, this.end);
    return source.includes("\\") ? JSON.stringify(JSON.parse(source)) : source;
  }
}
