import { allSides, mapSides, pickChanged, type Sides } from "../sides.ts";

/** Three texts as drivers read them, and the way back for their merge. */
export interface Normalized {
  texts: Sides<string>;
  restore(merged: string): string;
}

/**
 * Ends every line with LF, the last one too, so that a change of line endings is no edit.
 * Where a version mixes endings all stay as they are, and drivers take a CR for white space.
 */
export function normalize(sides: Sides<string>): Normalized {
  const endings = mapSides(sides, endingOf);
  const isMixed = allSides(endings).includes("mixed");
  const usual = endings.base ?? endings.theirs ?? endings.mine ?? "\n";
  const ending = isMixed ? "\n" : pickChanged(mapSides(endings, (own) => own ?? usual));
  const unfinished = mapSides(sides, (text) => text !== "" && !/[\r\n]/.test(text.at(-1) as string));
  const texts = mapSides(sides, (text, side) => {
    const own = isMixed ? undefined : endings[side];
    const lines = own === undefined || own === "\n" ? text : text.replaceAll(own, "\n");
    return lines === "" || lines.endsWith("\n")
      ? lines
      : lines + (isMixed && /\r\n[^\n]*$/.test(text.slice(-4096)) ? "\r\n" : "\n");
  });

  function restore(merged: string): string {
    const last = lastLineOf(merged);
    // A last line that its writer finished stays finished, so that the next append is not glued to it.
    const writer = (["mine", "theirs"] as const).find((side) => lastLineOf(texts[side]) === last);
    const isFinished = writer && !unfinished[writer] && last !== lastLineOf(texts.base);
    const text = pickChanged(unfinished) && !isFinished ? merged.replace(/\r?\n$/, "") : merged;
    return ending === "\n" ? text : text.replaceAll("\n", ending);
  }
  return { texts, restore };
}

/** Undefined for a text of one unfinished line, which has no say. */
function endingOf(text: string): string | undefined {
  if (!text.includes("\r")) return text.includes("\n") ? "\n" : undefined;
  if (!text.includes("\n")) return "\r";
  return /\r(?!\n)|(?<!\r)\n/.test(text) ? "mixed" : "\r\n";
}

function lastLineOf(text: string): string {
  return text.slice(text.lastIndexOf("\n", text.length - 2) + 1);
}
