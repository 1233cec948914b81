import { writeElement } from "../write-xml.ts";
import { type Attributes, parseXml, type XmlElement } from "../xml.ts";
import { inCentimetres, isOn, type Look } from "./look.ts";
import { transparencyOf } from "./shape-format.ts";
import { FILLS, fillIn, type Theme } from "./theme.ts";

/** The children of each kind of format in the schema's order. Names joined by | exclude each other. */
const CHILDREN = {
  "a:pPr":
    "a:lnSpc a:spcBef a:spcAft a:buClrTx|a:buClr a:buSzTx|a:buSzPct|a:buSzPts a:buFontTx|a:buFont " +
    "a:buNone|a:buAutoNum|a:buChar|a:buBlip a:tabLst",
  "a:rPr":
    `a:ln ${FILLS.join("|")} a:effectLst|a:effectDag a:highlight a:uLnTx|a:uLn a:uFillTx|a:uFill ` +
    "a:latin a:ea a:cs a:sym a:hlinkClick a:hlinkMouseOver a:rtl a:extLst",
  "a:bodyPr": "a:prstTxWarp a:noAutofit|a:normAutofit|a:spAutoFit a:scene3d a:sp3d|a:flatTx a:extLst",
};

/** LibreOffice gives one of these to a bullet that names no font. */
const SYMBOL_FONTS = ["StarSymbol", "OpenSymbol", "Symbol"];

/** What holds where no style says anything. */
export const DEFAULT_PARAGRAPH = parseXml(
  '<a:pPr marL="0" indent="0" algn="l"><a:buNone/><a:defRPr sz="1800" b="0" i="0">' +
    '<a:solidFill><a:schemeClr val="tx1"/></a:solidFill><a:latin typeface="+mn-lt"/></a:defRPr></a:pPr>',
);

/** The format that results from several, of which an earlier one overrides a later. */
export class TextFormat {
  readonly attributes: Attributes;
  readonly #name: keyof typeof CHILDREN;
  readonly #own?: XmlElement;
  readonly #layers: XmlElement[];

  constructor(name: keyof typeof CHILDREN, layers: (XmlElement | undefined)[]) {
    this.#name = name;
    this.#own = layers[0];
    this.#layers = layers.filter((layer) => layer !== undefined);
    this.attributes = Object.assign({}, ...this.#layers.map(({ attributes }) => attributes).reverse());
  }

  child(...names: string[]): XmlElement | undefined {
    for (const { children } of this.#layers) {
      const found = children.find(({ name }) => names.includes(name));
      if (found) return found;
    }
    return undefined;
  }

  /** As one element that needs nothing of its layout. It names its font, since LibreOffice drops those of the theme. */
  xml(theme: Theme): string {
    const children = CHILDREN[this.#name]
      .split(" ")
      .flatMap((names) => this.child(...names.split("|")) ?? []);
    const content = children.map((child) => {
      const { name, attributes, source, parent } = child;
      if (name === "a:latin")
        return writeElement(name, {
          ...attributes,
          typeface: theme.font(attributes.typeface) ?? attributes.typeface,
        });
      return parent === this.#own || !source.includes(" r:") ? source : "";
    });
    return writeElement(this.#name, this.attributes, content.join(""));
  }
}

export function fontLook(format: TextFormat, theme: Theme, usual: Look): Look {
  const { b, i, u = "none", strike = "noStrike", sz, baseline = "0", cap = "none" } = format.attributes;
  // A link is drawn in the theme's way, which LibreOffice writes down.
  const isLink = format.child("a:hlinkClick") !== undefined;
  return {
    bold: b ? isOn(b) : usual.bold,
    italic: isOn(i),
    underlined: isLink ? undefined : u === "sng" || (u !== "none" && u),
    "struck out": strike === "sngStrike" || (strike !== "noStrike" && strike),
    raised: Number.parseFloat(baseline) > 0,
    lowered: Number.parseFloat(baseline) < 0,
    capitals: cap !== "none" && cap,
    // LibreOffice writes -1 for none.
    tracking: Math.round(Number(format.attributes.spc ?? 0) / 10) / 10 || 0,
    size: sz ? Number(sz) / 100 : usual.size,
    font: format.child("a:latin") ? theme.font(format.child("a:latin")?.attributes.typeface) : usual.font,
    colour: isLink ? undefined : (theme.colour(format.child(...FILLS)) ?? usual.colour),
    "outline colour": theme.colour(fillIn(format.child("a:ln")))?.replace("none", "") ?? "",
    shadow: !!format.child("a:effectLst")?.child("a:outerShdw"),
    transparency: transparencyOf(format.child(...FILLS)),
    "highlight colour": theme.colour(format.child("a:highlight")) ?? false,
  };
}

/** `fonts` are those of its words, and then the one that it inherits. */
export function paragraphLook(format: TextFormat, theme: Theme, fonts: Look[]): Look {
  const { algn = "l", marL, indent, lvl = "0" } = format.attributes;
  const bullet = format.child("a:buNone", "a:buAutoNum", "a:buChar", "a:buBlip");
  const spacing = (name: string, usual: number) => {
    const space = format.child(name)?.children[0];
    const size = Number.parseFloat(space?.attributes.val ?? "");
    if (!space) return usual;
    const isShare = space.name === "a:spcPct";
    const amount = size / (isShare ? 1000 : 100);
    if (name === "a:lnSpc") return amount;
    // LibreOffice turns a share of the font's size into points, so either may stand for the other.
    const sizes = fonts.map((font) => Number(font.size ?? 18));
    const inPercent = (share: number) => `${Math.round(share)}%`;
    return isShare
      ? [inPercent(amount), ...sizes.map((each) => (amount * each) / 100)]
      : [amount, ...sizes.map((each) => inPercent((100 * amount) / each))];
  };
  return {
    level: String(Number(lvl) + 1),
    aligned: algn,
    "right to left": isOn(format.attributes.rtl),
    indent: marL && Number(marL),
    "first line": indent && Number(indent),
    bullet:
      !!bullet && bullet.name !== "a:buNone" && (bullet.attributes.char ?? bullet.attributes.type ?? true),
    ...(bullet &&
      bullet.name !== "a:buNone" && {
        "bullet colour": theme.colour(format.child("a:buClr")) ?? fonts[0]?.colour,
        "bullet percent": Number(format.child("a:buSzPct")?.attributes.val ?? 100_000) / 1000,
        "bullet font":
          bullet.name === "a:buChar"
            ? theme.font(format.child("a:buFont")?.attributes.typeface ?? "") || SYMBOL_FONTS
            : undefined,
        "first number": bullet.attributes.startAt ?? "1",
      }),
    // LibreOffice adds a stop at the start of the line.
    tabs: (format.child("a:tabLst")?.children ?? [])
      .filter(({ attributes }) => Number(attributes.pos) > 0)
      .map(({ attributes }) => `${inCentimetres(Number(attributes.pos))} ${attributes.algn ?? "l"}`)
      .join(),
    "line spacing": spacing("a:lnSpc", 100),
    "space before": spacing("a:spcBef", 0),
    "space after": spacing("a:spcAft", 0),
  };
}

/** The margins of a text box, from the attributes of its `bodyPr`. */
export function boxMargins({
  lIns = "91440",
  rIns = "91440",
  tIns = "45720",
  bIns = "45720",
}: Attributes): Record<string, number> {
  return {
    "left margin": Number(lIns),
    "right margin": Number(rIns),
    "top margin": Number(tIns),
    "bottom margin": Number(bIns),
  };
}
