import type { Run, Style } from "../../prose/marks.ts";
import { isSymbolFont } from "../../prose/symbols.ts";

/** A font as XLS and XLSB store it. */
export function fontStyle(flags: number, script: number, font: string): Style {
  return {
    struck: (flags & 0x8) !== 0,
    position: script === 1 ? "raised" : script === 2 ? "lowered" : "level",
    font,
  };
}

export function changesMeaning({ struck, position = "level", font }: Style = {}): boolean {
  return !!struck || position !== "level" || isSymbolFont(font);
}

/** Cuts a text where its font changes. What comes before the first change has the cell's font. */
export function runsOf(text: string, changes: { start: number; style?: Style }[]): Run[] {
  return [{ start: 0, style: {} }, ...changes].map(({ start, style = {} }, at) => ({
    text: text.slice(start, changes[at]?.start),
    style,
  }));
}
