import { Fonts } from "./fonts.ts";
import { type Group, isGroup, isWord, wordIn } from "./groups.ts";

/** Outlook stores an HTML mail as RTF, with the tags in groups of their own ([MS-OXRTFEX]). */
export function encapsulatedHtml(root: Group): string | undefined {
  if (!wordIn(root, "fromhtml")) return undefined;
  const fonts = new Fonts(root);
  const htmlIn = (group: Group, outer: { font?: number; isRtfOnly?: boolean }): string => {
    const state = { ...outer };
    const texts = group.items.map((item) => {
      if (isGroup(item)) {
        if (item.name === "htmltag") return fonts.textOf(item);
        return item.isOptional || /^(?:fonttbl|colortbl|stylesheet|pntext)$/.test(item.name ?? "")
          ? ""
          : htmlIn(item, state);
      }
      if (isWord(item) && item.word === "htmlrtf") state.isRtfOnly = item.value !== 0;
      else if (isWord(item) && item.word === "f") state.font = item.value;
      return state.isRtfOnly ? "" : fonts.textOf({ items: [item] }, state.font);
    });
    return texts.join("");
  };
  return htmlIn(root, { font: fonts.defaultNumber });
}
