import { type Child, type Combined, isCombined, type Merged, type Node, nodeOf } from "../engine/node.ts";
import { mapSides, type Sides, WRITERS } from "../sides.ts";
import { literal, type Span, type TextDriver, type TextKind } from "../text/span.ts";
import { write } from "../text/write.ts";
import { code } from "./code.ts";
import { fieldsOf, RECORD } from "./data.ts";
import type { Member, Part, Syntax } from "./data-syntax.ts";
import { JSON_SYNTAX, readJson } from "./json.ts";
import { markdown } from "./markdown.ts";

/** What running a cell leaves, as it is in a cell that has not been run. */
const NOT_RUN = new Map([
  ["outputs", "[]"],
  ["execution_count", "null"],
]);

/** Running or saving a notebook is no edit: what that writes says nothing, so it never clashes. */
const INCIDENTAL: TextKind<Part> = { name: "key", order: "free", duplicates: "one", value: () => "" };

const WRITTEN_SOURCE: TextKind = { name: "source", order: "free", value: ({ source }) => sourceIn(source) };

const sourceKind = (driver: TextDriver): TextKind<Part> => {
  const textOf = ({ value }: Node) => driver.read(`${value}\n`, "");
  return {
    ...WRITTEN_SOURCE,
    label: () => "",
    // Its children are those of the text that it holds, not of the JSON that holds it.
    read: (span) => textOf(span).children,
    align: (nodes) => mapSides(nodes, textOf),
  };
};

const CELL: TextKind<Part> = {
  ...RECORD,
  name: "cell",
  isRenamable: true,
  duplicates: "one",
  fields: undefined,
  amend: finishCell,
};

const cellSyntax = (source: TextKind<Part>): Syntax => ({
  ...JSON_SYNTAX,
  adapt: ({ key = "" }) => {
    if (key === "metadata") return { syntax: METADATA };
    return {
      kind: key === "source" ? source : key === "id" || NOT_RUN.has(key) ? INCIDENTAL : undefined,
      syntax: JSON_SYNTAX,
    };
  },
});
const [CODE_CELL, TEXT_CELL] = [cellSyntax(sourceKind(code)), cellSyntax(sourceKind(markdown))];

const METADATA: Syntax = {
  ...JSON_SYNTAX,
  adapt: ({ key = "" }) => ({
    kind: /^(execution|ExecuteTime|executionInfo|outputId|collapsed|scrolled|language_info|widgets)$/.test(
      key,
    )
      ? INCIDENTAL
      : undefined,
    syntax: JSON_SYNTAX,
  }),
};

const CELLS: Syntax = {
  ...JSON_SYNTAX,
  adapt({ value }: Member) {
    const fields = fieldsOf(value);
    return {
      kind: CELL,
      key: fields?.get("id"),
      syntax: fields?.get("cell_type") === "markdown" ? TEXT_CELL : CODE_CELL,
    };
  },
};

const NOTEBOOK: Syntax = {
  ...JSON_SYNTAX,
  adapt: ({ key }) => ({
    kind:
      key === "cells"
        ? { ...RECORD, name: "key", order: "free", fields: undefined, label: () => "" }
        : undefined,
    syntax: key === "cells" ? CELLS : key === "metadata" ? METADATA : JSON_SYNTAX,
  }),
};

/** Jupyter notebooks: JSON whose cells merge by their source. */
export const notebook: TextDriver = { name: "JSON", read: (text) => readJson(text, NOTEBOOK) };

/** The text of a `"source": …` member. */
function sourceIn(member: string): string {
  try {
    return [JSON.parse(`{${member}}`).source].flat().join("");
  } catch {
    return member;
  }
}

/** Writes a merged source as JSON again, and keeps the outputs that belong to the source that results. */
function finishCell(cell: Combined): Combined {
  const [part] = cell.children;
  const map = part?.merged;
  if (!part || !map || !isCombined(map)) return cell;
  const sides = map.sides as Sides<Span>;
  const memberOf = (side: Span, key: string) => side.children?.find((child) => child.key === key);
  const sources = mapSides(sides, (side) => memberOf(side, "source"));
  if (!sources.theirs) return cell;
  const editors = WRITERS.filter((side) => sources[side]?.value !== sources.base?.value);
  // Where neither edited it, the outputs and their counter come from one run.
  const ran = WRITERS.find((side) =>
    [...NOT_RUN.keys()].some(
      (key) => memberOf(sides[side], key)?.source !== memberOf(sides.base, key)?.source,
    ),
  );
  const owner = editors.length === 2 ? undefined : (editors[0] ?? ran ?? "theirs");

  const finish = (merged: Merged): Merged => {
    if (isCombined(merged) && merged.sides.theirs.kind.name !== "key")
      return rewritten([sources.theirs, sources.mine] as Span<Part>[], write(merged).slice(0, -1));
    const { key = "" } = nodeOf(merged);
    const notRun = NOT_RUN.get(key);
    if (notRun === undefined) return merged;
    const own = nodeOf(merged) as Span<Part>;
    return (owner && memberOf(sides[owner], key)) || literal(INCIDENTAL as TextKind, nameOf(own) + notRun);
  };
  const children = map.children.map((child): Child => ({ ...child, merged: finish(child.merged) }));
  return { ...cell, children: cell.children.with(0, { ...part, merged: { ...map, children } }) };
}

function nameOf({ text, start, data }: Span<Part>): string {
  return text.slice(start, data.member.value.start);
}

/** A source in the layout of the first version: one string, or a list of lines, each escaped as it was. */
function rewritten(versions: Span<Part>[], source: string): Span {
  const model = versions[0] as Span<Part>;
  const written = new Map<string, string>();
  for (const { text, data } of versions) {
    for (const { value } of data.member.value.members())
      written.set(value.plain(), text.slice(value.start, value.end));
  }
  const old = model.source.slice(nameOf(model).length);
  const [, opening = "", closing = ""] = /^\[(\s*)[\s\S]*"(\s*)\]$/.exec(old) ?? [];
  const lines = source
    .split(/(?<=\n)/)
    .map((line) => written.get(JSON.stringify(line)) ?? JSON.stringify(line));
  const value = old.startsWith("[")
    ? `[${opening}${lines.join(`,${opening}`)}${closing}]`
    : JSON.stringify(source);
  return literal(WRITTEN_SOURCE, nameOf(model) + value);
}
