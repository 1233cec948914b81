import type { Writer } from "../prose/writer.ts";
import { joinLines, labelled } from "../text.ts";

export const HIDDEN_SLIDE = "[hidden slide]";

/** The text of masters and layouts shows on many slides, and is written on the first of them. */
export class MasterTexts {
  private readonly masters = new Set<unknown>();
  private readonly lines = new Set<string>();

  linesOf(master: unknown, slideText: string, read: () => Writer): string {
    if (this.masters.has(master)) return "";
    this.masters.add(master);
    const content = read();
    for (const line of slideText.split("\n")) this.lines.add(line.replace(/^Footer: /, ""));
    const fresh = content.ownLines().filter((line) => !this.lines.has(line) && this.lines.add(line));
    return joinLines([...fresh.map((line) => labelled("Master", line)), ...content.asideLines()]);
  }
}
