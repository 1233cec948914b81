import type { Fields } from "../engine/node.ts";
import { Span, type TextDriver, type TextKind, withoutSpaceBefore } from "../text/span.ts";
import { COMMENT, dataRoot, fieldsOf, RECORD } from "./data.ts";
import type { Part, Syntax, Value } from "./data-syntax.ts";
import { skipLayout, TRAILING_COMMENT, yamlValue } from "./yaml-values.ts";

const MARKER = /^---[ \t]*\r?\n/gm;
const SYNTAX: Syntax = { trailingComment: TRAILING_COMMENT };

const DOCUMENT: TextKind<Part> = {
  ...RECORD,
  name: "document",
  duplicates: "one",
  fields: ({ data }) => documentFields(data.member.value),
};
const ONLY_DOCUMENT: TextKind<Part> = { ...DOCUMENT, label: () => "", fields: undefined, isRenamable: true };

const STREAM: TextKind<Span[]> = {
  name: "stream",
  order: "listed",
  read: ({ data }) => data,
  gap: () => "\n---\n",
};

export const yaml: TextDriver = {
  name: "YAML",
  read(text) {
    const markers = [...text.matchAll(MARKER)];
    const stretches = [0, ...markers.map(({ 0: marker, index }) => index + marker.length)]
      .map(
        (start, at) => [start, withoutSpaceBefore(text, markers[at]?.index ?? text.length, start)] as const,
      )
      .filter(([start, end]) => end > start);
    const isComment = ([start, end]: readonly [number, number]) => skipLayout(text, start) >= end;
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
  return dataRoot(text, start, end, yamlValue(text, start, end), SYNTAX);
}

/** A Kubernetes object is known by its kind and its name together. */
function documentFields(value: Value): Fields | undefined {
  const own = fieldsOf(value);
  const metadata = own?.get("kind") && value.members().find(({ key }) => key === "metadata");
  const name = metadata ? fieldsOf(metadata.value)?.get("name") : undefined;
  return name === undefined ? own : { names: () => ["id"], get: () => `${own?.get("kind")} ${name}` };
}
