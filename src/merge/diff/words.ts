import type { DiffHunk } from "../../model/api/history.ts";
import { Budget, ifOverBudget } from "../budget.ts";
import { diffLines } from "../diff-lines.ts";

export interface Piece {
  kind: "same" | "added" | "removed";
  text: string;
}

/** Neighbouring lines that met the same fate. An `edited` block holds both versions, word by word. */
export interface Block {
  kind: Piece["kind"] | "edited";
  pieces: Piece[];
}

/** Past this much work, or below this share in common, the two versions read better apart. */
const MAX_STEPS = 3_000_000;
const MIN_SHARED = 0.3;
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\d+(?:[.,]\d+)+|[\p{L}\p{M}\p{N}_]+|[^\S\n]+|./gsu;

/** `reflows` is for a document, where a line break that has moved is no edit. */
export function blocksOf({ lines }: Pick<DiffHunk, "lines">, reflows = false): Block[] {
  const blocks: Block[] = [];
  let [removed, added] = [[] as string[], [] as string[]];
  const flush = () => {
    blocks.push(...compare(removed, added, reflows));
    [removed, added] = [[], []];
  };
  for (const line of lines) {
    const text = line.slice(1).replace(/\r$/, "");
    if (line[0] === "-") removed.push(text);
    else if (line[0] === "+") added.push(text);
    else if (line[0] === " ") {
      flush();
      blocks.push(...whole("same", [text]));
    }
  }
  flush();
  return blocks;
}

function whole(kind: Piece["kind"], lines: string[]): Block[] {
  return lines.length > 0 ? [{ kind, pieces: [{ kind, text: lines.join("\n") }] }] : [];
}

function compare(removed: string[], added: string[], reflows: boolean): Block[] {
  const apart = [...whole("removed", removed), ...whole("added", added)];
  if (apart.length < 2) return apart;
  const joint = reflows ? " " : "\n";
  const pieces = piecesOf(removed.join(joint), added.join(joint));
  if (pieces) return [{ kind: "edited", pieces }];
  // Many rows with an edit each are too much to compare at once.
  const areRows = removed.length > 1 && removed.length === added.length;
  const rows = areRows
    ? removed.map((line, index) => compare([line], added.slice(index, index + 1), reflows))
    : [apart];
  return rows.filter(({ length }) => length === 1).length * 2 > rows.length ? rows.flat() : apart;
}

/** Two texts as one, word by word. Undefined if they have too little in common. */
export function piecesOf(before: string, after: string): Piece[] | undefined {
  const [old, fresh]: [string[], string[]] = [before.match(WORD) ?? [], after.match(WORD) ?? []];
  const pieces: Piece[] = [];
  const add = (kind: Piece["kind"], words: string[]) =>
    words.length > 0 && pieces.push({ kind, text: words.join("") });
  let at = 0;
  try {
    for (const { oldStart, oldEnd, newStart, newEnd } of diffLines(old, fresh, new Budget(MAX_STEPS))) {
      add("same", old.slice(at, oldStart));
      add("removed", old.slice(oldStart, oldEnd));
      add("added", fresh.slice(newStart, newEnd));
      at = oldEnd;
    }
  } catch (error) {
    return ifOverBudget(error, undefined);
  }
  add("same", old.slice(at));
  const phrases = joinPhrases(pieces);
  const shared = phrases.reduce((sum, { kind, text }) => sum + (kind === "same" ? text.length : 0), 0);
  return shared > MIN_SHARED * Math.min(before.length, after.length) ? phrases : undefined;
}

/** Edits with only a space between them become one old phrase and one new one. */
function joinPhrases(pieces: Piece[]): Piece[] {
  const joined: Piece[] = [];
  let [before, after] = ["", ""];
  for (const [index, { kind, text }] of pieces.entries()) {
    const isBetweenEdits = text === " " && index > 0 && index < pieces.length - 1;
    if (kind === "same" && !isBetweenEdits) {
      joined.push({ kind: "removed", text: before }, { kind: "added", text: after }, { kind, text });
      [before, after] = ["", ""];
      continue;
    }
    if (kind !== "added") before += text;
    if (kind !== "removed") after += text;
  }
  joined.push({ kind: "removed", text: before }, { kind: "added", text: after });
  return joined.filter(({ text }) => text !== "");
}
