import { diffArrays } from "diff";
import type { DiffHunk } from "../../src/client/browser.ts";

interface Piece {
  kind: "same" | "added" | "removed";
  text: string;
}

/** Neighbouring lines that met the same fate. An `edited` block holds both versions, word by word. */
interface Block {
  kind: Piece["kind"] | "edited";
  pieces: Piece[];
}

/** Past this many differing words, or below this share in common, the two versions read better apart. */
const MAX_EDITS = 400;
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
  const [before, after] = [removed, added].map((lines) => lines.join(reflows ? " " : "\n")) as [
    string,
    string,
  ];
  const parts =
    diffArrays<string>(before.match(WORD) ?? [], after.match(WORD) ?? [], { maxEditLength: MAX_EDITS }) ?? [];
  const pieces = joinPhrases(
    parts.map((part) => ({
      kind: part.added ? "added" : part.removed ? "removed" : "same",
      text: part.value.join(""),
    })),
  );
  const shared = pieces.reduce((sum, { kind, text }) => sum + (kind === "same" ? text.length : 0), 0);
  return shared > MIN_SHARED * Math.min(before.length, after.length) ? [{ kind: "edited", pieces }] : apart;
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
