import { Format, type Setting } from "./format.ts";
import type { Block } from "./model.ts";

const SECTION_BREAK = "pPr/sectPr";

export function isSectionBreak({ format }: Block): boolean {
  return format.settings.has(SECTION_BREAK);
}

function partOf({ settings, repeated }: Format, isOfSection: boolean): Format {
  const belongs = ({ key }: Setting) => key.startsWith(SECTION_BREAK) === isOfSection;
  return new Format([...settings.values()].filter(belongs), repeated.filter(belongs));
}

/**
 * A section's page setup is stored in its last paragraph, or in an empty one after that, and programs move it from
 * one to the other. So it is always read as a paragraph of its own.
 */
export function splitSectionBreak(paragraph: Block): Block[] {
  if (!isSectionBreak(paragraph)) return [paragraph];
  const { format, runs } = paragraph;
  const text = { ...paragraph, format: partOf(format, false), isUnchanged: false };
  const sectionBreak = { ...text, format: partOf(format, true), headingLevel: 0, listDepth: 0 };
  if (!runs.some((run) => run.text || run.object?.meaning))
    return [{ ...sectionBreak, storedAs: { paragraph, format: sectionBreak.format } }];
  return [text, { ...sectionBreak, runs: [], storedAs: { paragraph, format: sectionBreak.format, text } }];
}

/** Puts each section break back where it was stored: in the paragraph before it, or in one of its own. */
export function joinSectionBreaks(blocks: Block[]): Block[] {
  const joined: Block[] = [];
  for (const block of blocks) {
    const { storedAs, format } = block;
    const previous = joined.at(-1);
    const isAsRead = storedAs?.format === format && (storedAs.text || block.runs === storedAs.paragraph.runs);
    const joins =
      storedAs?.text &&
      block.runs.length === 0 &&
      previous?.runs.some((run) => run.text) &&
      !isSectionBreak(previous);
    if (!joins || !previous) joined.push(isAsRead && !storedAs.text ? storedAs.paragraph : block);
    else if (isAsRead && previous === storedAs.text) joined.splice(-1, 1, storedAs.paragraph);
    else {
      const both = new Format(
        [...previous.format.settings.values(), ...format.settings.values()],
        [...previous.format.repeated, ...format.repeated],
      );
      joined.splice(-1, 1, { ...previous, format: both, isUnchanged: false });
    }
  }
  return joined;
}
