import type { XmlElement } from "../../xml.ts";
import { isOn, valOf } from "./elements.ts";

const MAX_ANCESTORS = 50;
/** What LibreOffice has called some of Word's styles. */
const OTHER_NAMES = new Map(
  Object.entries({
    "internet link": "hyperlink",
    "visited internet link": "followedhyperlink",
    "text body": "body text",
    footnote: "footnote text",
    endnote: "endnote text",
  }),
);

/** A version's styles. They are known by their names, since each program gives them ids of its own. */
export class Styles {
  readonly root: XmlElement | undefined;
  readonly byName = new Map<string, XmlElement>();
  private readonly byId = new Map<string, XmlElement>();
  private readonly names = new Map<XmlElement, string>();
  private readonly defaults = new Map<string, XmlElement>();

  constructor(root: XmlElement | undefined, base?: Styles, isConverted = false) {
    this.root = root;
    const all = root?.childrenNamed("w:style") ?? [];
    const writtenNames = new Set(all.map(writtenName));
    // LibreOffice saves some styles, such as "List 2", under their old id and another's name.
    const lostName = (id: string) => {
      const old = isConverted ? base?.get(id) : undefined;
      return old && !writtenNames.has(writtenName(old)) ? writtenName(old) : undefined;
    };
    // LibreOffice may add a style of its own under the name of another. The name stays with the one that had it.
    const likeness = (style: XmlElement) => {
      const old = base?.byName.get(writtenName(style));
      return (
        2 * Number(valOf(old, "w:name") === valOf(style, "w:name")) +
        Number(old?.attributes["w:styleId"] === style.attributes["w:styleId"])
      );
    };
    for (const style of all.reverse().sort((a, b) => likeness(b) - likeness(a))) {
      const {
        "w:styleId": id = "",
        "w:type": type = "paragraph",
        "w:default": isDefault = "0",
      } = style.attributes;
      const written = lostName(id) ?? writtenName(style);
      const name = this.byName.has(written) ? `${written} (${id})` : written;
      this.byName.set(name, style);
      this.byId.set(id, style);
      this.names.set(style, name);
      if (isOn(isDefault)) this.defaults.set(type, style);
    }
  }

  /** Empty for a default style, and for an id that no style has, which counts as the default. */
  nameOf(id: string | undefined): string {
    const style = this.get(id);
    if (!style || this.defaults.get(style.attributes["w:type"] ?? "paragraph") === style) return "";
    // LibreOffice gives this style to the plain paragraphs of a text box.
    return this.fullNameOf(style) === "frame contents" ? "" : this.fullNameOf(style);
  }

  fullNameOf(style: XmlElement): string {
    return this.names.get(style) as string;
  }

  get(id: string | undefined, typeOfDefault?: string): XmlElement | undefined {
    return this.byId.get(id ?? "") ?? this.defaults.get(typeOfDefault ?? "");
  }

  /** A style after those that it is based on. */
  chain(style: XmlElement | undefined): XmlElement[] {
    const chain: XmlElement[] = [];
    for (let at = style; at && !chain.includes(at) && chain.length < MAX_ANCESTORS; at = this.parentOf(at))
      chain.unshift(at);
    return chain;
  }

  private parentOf(style: XmlElement): XmlElement | undefined {
    return this.get(valOf(style, "w:basedOn"));
  }
}

function writtenName(style: XmlElement): string {
  const name = (valOf(style, "w:name") ?? style.attributes["w:styleId"] ?? "").toLowerCase();
  return OTHER_NAMES.get(name) ?? name;
}
