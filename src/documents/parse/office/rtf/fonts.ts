import { codePageOfCharset, decodeCodePage, WESTERN } from "../../code-pages.ts";
import { isSymbolFont } from "../../prose/symbols.ts";
import { findGroups, type Group, groupsIn, isGroup, isWord, wordIn } from "./groups.ts";

/** The words that stand for a character. */
export const CHARACTERS = new Map(
  Object.entries({
    tab: "\t",
    line: "\n",
    emdash: "—",
    endash: "–",
    emspace: " ",
    enspace: " ",
    qmspace: " ",
    bullet: "•",
    lquote: "‘",
    rquote: "’",
    ldblquote: "“",
    rdblquote: "”",
    "~": " ",
    _: "-",
    zwj: "\u200d",
    zwnj: "\u200c",
  }),
);
const CODE_PAGES = { mac: 10000, pc: 437, pca: 850 };

export interface Font {
  name: string;
  codePage?: number;
}

/** An RTF file's fonts, each of which may have a code page of its own. */
export class Fonts {
  readonly defaultNumber: number;
  private readonly codePage: number;
  private readonly fonts = new Map<number | undefined, Font>();

  constructor(root: Group) {
    const named = Object.entries(CODE_PAGES).find(([word]) => wordIn(root, word))?.[1];
    this.codePage = wordIn(root, "ansicpg")?.value || (named ?? WESTERN);
    this.defaultNumber = wordIn(root, "deff")?.value ?? 0;
    let font: Font = { name: "" };
    // Each font has a group of its own, or they all lie in one.
    for (const item of findGroups(root, "fonttbl")
      .flatMap((table) => [table, ...groupsIn(table)])
      .flatMap(({ items }) => items)) {
      if (typeof item === "string") font.name = (font.name + item).replace(/;.*/s, "").trim();
      else if (!isWord(item)) continue;
      else if (item.word === "f") {
        font = { name: "" };
        this.fonts.set(item.value, font);
      } else if (item.word === "cpg") font.codePage = item.value;
      else if (item.word === "fcharset") font.codePage ??= codePageOfCharset(item.value ?? 0);
    }
  }

  name(number: number | undefined): string | undefined {
    return this.fonts.get(number)?.name;
  }

  decode(bytes: string, number: number | undefined): string {
    const font = this.fonts.get(number);
    return isSymbolFont(font?.name) || !/[\x80-\xff]/.test(bytes)
      ? bytes
      : decodeCodePage(font?.codePage ?? this.codePage, Buffer.from(bytes, "latin1"));
  }

  /** A group's characters, without their formatting. */
  textOf(group: Group | undefined, outerFont?: number): string {
    let font = outerFont;
    const texts = (group?.items ?? []).map((item) => {
      if (typeof item === "string") return this.decode(item, font);
      if (isGroup(item)) return item.isOptional ? "" : this.textOf(item, font);
      if (!isWord(item)) return "";
      if (item.word === "f") font = item.value;
      return item.word === "u"
        ? String.fromCharCode(item.value ?? 0)
        : item.word === "par"
          ? "\n"
          : (CHARACTERS.get(item.word) ?? "");
    });
    return texts.join("");
  }
}
