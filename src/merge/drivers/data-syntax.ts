import type { TextKind } from "../text/span.ts";

/** A value of JSON, YAML or TOML, as its parser found it. */
export interface Value {
  /** `lines` is a text of several lines, and a `scalar` is anything that is not divided further. */
  type: "map" | "list" | "scalar" | "lines";
  start: number;
  end: number;
  /** Its members stand on lines of their own, without brackets and commas. */
  isBlock?: boolean;
  members(): Member[];
  /** A scalar without its quoting. A string is given as JSON, so that it differs from a number. */
  plain(): string;
}

export interface Member {
  key?: string;
  /** Where its key or its dash begins, or else its value. */
  start: number;
  value: Value;
}

export interface Syntax {
  /** A sticky pattern for the comment that ends a value's line, with any comma before it. */
  trailingComment: RegExp;
  /** Lets a format give a member rules or a key of its own, and say how its value is read. */
  adapt?(member: Member): { kind?: TextKind<Part>; key?: string; syntax: Syntax };
}

/** What a span of data was made from. */
export interface Part {
  syntax: Syntax;
  member: Member;
}
