import { Format } from "../format.ts";
import { type Block, plainText } from "../model.ts";

const BREAK_BEFORE = "pPr/pageBreakBefore";

/**
 * LibreOffice saves "page break before" as a break at the end of the paragraph above, where text that the other
 * writer adds would come between the two. This puts it back, where the base has it on that paragraph or under that one.
 */
export function restorePageBreaks(blocks: Block[], base: Block[]): void {
  const settings = new Map(
    base.flatMap(({ format }, at) => {
      const setting = format.settings.get(BREAK_BEFORE);
      const [own, above] = [base[at] as Block, base[at - 1]];
      if (setting?.meaning !== "on" || !above) return [];
      return [`on ${plainText(own)}`, `under ${plainText(above)}`].map((key) => [key, setting] as const);
    }),
  );
  for (let at = 1; settings.size > 0 && at < blocks.length; at++) {
    const [above, block] = [blocks[at - 1], blocks[at]] as [Block, Block];
    if (block.type !== "paragraph" || above.runs.at(-1)?.object?.shown !== "page break") continue;
    const setting =
      settings.get(`on ${plainText(block)}`) ??
      (plainText(above) && settings.get(`under ${plainText(above)}`));
    if (!setting || block.format.get(BREAK_BEFORE)) continue;
    const format = new Format([...block.format.settings.values(), setting], block.format.repeated);
    blocks[at - 1] = { ...above, runs: above.runs.slice(0, -1), isUnchanged: false };
    blocks[at] = { ...block, format, isUnchanged: false };
  }
}
