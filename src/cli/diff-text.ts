import { styleText } from "node:util";
import { CUT, headerOf, rangeOf } from "../merge/diff/patch.ts";
import { type Block, blocksOf, type Piece, piecesOf } from "../merge/diff/words.ts";
import { formatOf } from "../merge/formats.ts";
import { clipped } from "../model/describe.ts";
import type { Diff, DiffEdit, DiffHunk, FileDiff } from "../model/schemas/diff.ts";
import { count, printable } from "./format.ts";

type Colour = "bold" | "cyan" | "green" | "red";
type Paint = (text: string, colour?: Colour) => string;

const LOOKS = {
  same: { sign: " ", open: "", close: "", colour: undefined },
  removed: { sign: "-", open: "[-", close: "-]", colour: "red" },
  added: { sign: "+", open: "{+", close: "+}", colour: "green" },
} as const;

/** How much unchanged text stays on each side of a changed word. */
const AROUND_CHARS = 60;
const MAX_EDITS_LISTED = 50;
const VALUE_CHARS = 200;

/** A diff for a person to read. The marks do not rest on colour. */
export function forTerminal({ files }: Diff, hasColours: boolean): string {
  const paint: Paint = (text, colour) =>
    hasColours && colour ? styleText(colour, printable(text), { validateStream: false }) : printable(text);
  const lines = files.flatMap((file) => [
    ...headerOf(file).map((line) => paint(line, "bold")),
    ...file.hunks.flatMap((hunk) => [
      paint(rangeOf(hunk), "cyan"),
      ...blocksOf(hunk, file.compared === "parsed-text").flatMap((block) => blockLines(block, paint)),
      ...endingNotes(hunk),
    ]),
    ...(file.truncated ? [CUT] : []),
    ...editLines(file, paint),
  ]);
  return lines.map((line) => `${line}\n`).join("");
}

/** A line that holds both versions starts with `~`. */
function blockLines({ pieces }: Block, paint: Paint): string[] {
  const lines: Piece[][] = [[]];
  for (const { kind, text } of pieces) {
    // A line that was only split or joined must still show a mark.
    const isBreak = kind !== "same" && pieces.length > 1 && text.trim() === "";
    for (const [index, part] of (isBreak ? text.replaceAll("\n", "↵\n") : text).split("\n").entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push({ kind, text: part });
    }
  }
  return lines.map((line) => {
    const filled = line.filter(({ text }) => text !== "");
    if (filled.length > 1) return `~${marked(filled, paint)}`;
    const { kind, text } = (filled[0] ?? line.at(-1)) as Piece;
    return paint(
      LOOKS[kind].sign + (kind === "same" ? clipped(text, 3 * AROUND_CHARS) : text),
      LOOKS[kind].colour,
    );
  });
}

function marked(pieces: Piece[], paint: Paint): string {
  const parts = pieces.map(({ kind, text }, index) => {
    const { open, close, colour } = LOOKS[kind];
    return paint(
      kind === "same" ? shortened(text, index > 0, index < pieces.length - 1) : open + visible(text) + close,
      colour,
    );
  });
  return parts.join("");
}

/** A change to characters without a shape would be an empty mark. */
function visible(text: string): string {
  return text.replace(
    /[\u00a0\u00ad\u200b\u202f\ufeff]/g,
    (unseen) => `\\u{${unseen.charCodeAt(0).toString(16)}}`,
  );
}

/** Of a long unchanged stretch, only the words next to a change. */
function shortened(text: string, keepsStart: boolean, keepsEnd: boolean): string {
  if (text.length <= 3 * AROUND_CHARS) return text;
  const start = keepsStart ? `${text.slice(0, AROUND_CHARS).replace(/(?<=\S) \S{0,20}$/, "")} ` : "";
  const end = keepsEnd ? ` ${text.slice(-AROUND_CHARS).replace(/^\S{0,20} (?=\S)/, "")}` : "";
  return `${start}…${end}`.toWellFormed();
}

/** Words are compared without their line endings. */
function endingNotes({ lines }: DiffHunk): string[] {
  const isUnended = (index: number) => lines[index + 1]?.startsWith("\\");
  const [old, fresh] = ["-", "+"].map((sign) => {
    const endings = lines.flatMap((line, index) =>
      line[0] === sign && !isUnended(index) ? (line.endsWith("\r") ? "CRLF" : "LF") : [],
    );
    return {
      endings: [...new Set(endings)].sort().join(" and "),
      isUnended: lines.some((line, index) => line[0] === sign && isUnended(index)),
    };
  }) as [Ends, Ends];
  return [
    ...(old.endings && fresh.endings && old.endings !== fresh.endings
      ? [`\\ Line endings: ${old.endings} to ${fresh.endings}`]
      : []),
    ...(old.isUnended === fresh.isUnended
      ? []
      : [`\\ No newline at end of file ${old.isUnended ? "before" : "now"}`]),
  ];
}

interface Ends {
  endings: string;
  isUnended: boolean;
}

/** Sentences read better where they stand, so of prose only the edits in tables are listed. */
function editLines({ path, edits = [], moreEdits = 0 }: FileDiff, paint: Paint): string[] {
  const shown =
    formatOf(path) === "prose" ? edits.filter(({ where }) => /\b(row|column) /.test(where)) : edits;
  if (shown.length === 0) return [];
  const rest = Math.max(0, shown.length - MAX_EDITS_LISTED) + moreEdits;
  return [
    paint("Edits:", "cyan"),
    ...shown
      .slice(0, MAX_EDITS_LISTED)
      .map((edit) => `  ${paint(edit.where)}: ${marked(valuePieces(edit), paint)}`),
    ...(rest > 0 ? [`  … and ${count(rest, "more edit")}; --json lists as many as fit in --max-bytes`] : []),
  ];
}

function valuePieces({ before, after }: DiffEdit): Piece[] {
  const [old, fresh] = [before, after].map((text) => text?.replace(/^\n+|\n$/g, "").replace(/\r?\n/g, "↵"));
  const isLong = old && fresh && old.length + fresh.length > AROUND_CHARS;
  const whole = (kind: Piece["kind"], text?: string) =>
    text === undefined ? [] : [{ kind, text: clipped(text, VALUE_CHARS) }];
  return (isLong && piecesOf(old, fresh)) || [...whole("removed", old), ...whole("added", fresh)];
}
