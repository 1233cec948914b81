import { hash } from "node:crypto";
import type { Package } from "../package.ts";
import type { Attributes, XmlElement } from "../xml.ts";
import { adjustColour } from "./colour.ts";

export const FILLS = ["a:noFill", "a:solidFill", "a:gradFill", "a:blipFill", "a:pattFill", "a:grpFill"];

const NAMED_COLOURS: Record<string, string> = { black: "000000", white: "FFFFFF" };
const COLOUR_SLOTS: Attributes = { bg1: "lt1", tx1: "dk1", bg2: "lt2", tx2: "dk2" };
const THEME_STYLES: Record<string, string> = { "a:lnRef": "a:lnStyleLst", "a:effectRef": "a:effectStyleLst" };
/** References to the theme's fills count its backgrounds from here. */
const BACKGROUNDS = 1000;

/** Works out the colours, fonts and styles that the drawings of one part name. */
export class Theme {
  readonly #pkg: Package;
  readonly #part: string;
  readonly #theme?: XmlElement;
  readonly #colourSlots: Attributes;

  /** `owner` is the part that has the theme, and `colourSlots` maps names such as `tx1` to its colours. */
  constructor(pkg: Package, part: string, owner: string | undefined, colourSlots = COLOUR_SLOTS) {
    const [theme] = owner ? pkg.related(owner, "theme") : [];
    this.#pkg = pkg;
    this.#part = part;
    this.#theme = theme ? pkg.xml(theme).child("a:themeElements") : undefined;
    this.#colourSlots = colourSlots;
  }

  font(typeface = "+mn-lt"): string | undefined {
    const scheme = { "+mn-lt": "a:minorFont", "+mj-lt": "a:majorFont" }[typeface];
    return scheme ? this.#theme?.child("a:fontScheme", scheme, "a:latin")?.attributes.typeface : typeface;
  }

  themeColour(name: string): string | undefined {
    const colour = this.#theme?.child("a:clrScheme", `a:${this.#colourSlots[name] ?? name}`)?.children[0];
    return (colour?.attributes.lastClr ?? colour?.attributes.val)?.toUpperCase();
  }

  /** The hash of the picture in a fill, if that is in the part itself. */
  image(fill: XmlElement): string | undefined {
    if (fill.document !== this.#pkg.xml(this.#part).document) return undefined;
    const part = this.#pkg.relationship(this.#part, fill.child("a:blip")?.attributes["r:embed"])?.target;
    return part && this.#pkg.has(part) ? hash("sha1", this.#pkg.bytes(part)) : undefined;
  }

  /** The fill, line or effects that a reference such as `a:fillRef` names. */
  themeStyle(reference: XmlElement | undefined): XmlElement | undefined {
    const index = Number(reference?.attributes.idx ?? 0);
    const list =
      THEME_STYLES[reference?.name ?? ""] ?? (index > BACKGROUNDS ? "a:bgFillStyleLst" : "a:fillStyleLst");
    return this.#theme?.child("a:fmtScheme", list)?.children[(index % BACKGROUNDS) - 1];
  }

  /** The first colour in an element, as a `Look` has it. `given` is the colour that a style of the theme is used with. */
  colour(holder: XmlElement | undefined, given?: string): string | undefined {
    if (holder?.name === "a:noFill") return "none";
    const colour = colourIn(holder);
    if (!colour) return undefined;
    const { val = "", lastClr } = colour.attributes;
    const named = colour.name === "a:schemeClr" ? this.themeColour(val) : (lastClr ?? NAMED_COLOURS[val]);
    const rgb = colour.name === "a:srgbClr" ? val : named;
    const plain = val === "phClr" ? given : rgb && `#${rgb.toUpperCase()}`;
    const changes = colour.children.filter(({ name }) => name !== "a:alpha");
    return plain && changes.length > 0 ? `~${adjustColour(plain.slice(1), changes)}` : plain;
  }
}

export function colourIn(holder: XmlElement | undefined): XmlElement | undefined {
  const isColour = ({ name }: XmlElement) => /^a:(srgb|scheme|sys|prst)Clr$/.test(name);
  return holder?.children.find(isColour) ?? holder?.descendants().find(isColour);
}

export function fillIn(holder: XmlElement | undefined): XmlElement | undefined {
  return holder?.children.find(({ name }) => FILLS.includes(name));
}
