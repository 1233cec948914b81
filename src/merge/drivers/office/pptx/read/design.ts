import { hash } from "node:crypto";
import type { Package } from "../../package.ts";
import type { Attributes, XmlElement } from "../../xml.ts";
import { FILLS } from "../slots.ts";
import { adjustColour } from "./colour.ts";

const ROLES: Record<string, string> = { ctrTitle: "title", title: "title", subTitle: "subtitle" };
const FOOTERS: Record<string, string> = { dt: "date", ftr: "footer", hdr: "header", sldNum: "slide number" };
const NAMED_COLOURS: Record<string, string> = { black: "000000", white: "FFFFFF" };
const COLOUR_SLOTS: Attributes = { bg1: "lt1", tx1: "dk1", bg2: "lt2", tx2: "dk2" };
const THEME_STYLES: Record<string, string> = { "a:lnRef": "a:lnStyleLst", "a:effectRef": "a:effectStyleLst" };
/** References to the theme's fills count its backgrounds from here. */
const BACKGROUNDS = 1000;

export function placeholderOf(shape: XmlElement): XmlElement | undefined {
  return shape.children[0]?.child("p:nvPr", "p:ph");
}

/** What a placeholder is for, in a reader's words. LibreOffice keeps only these distinctions. */
export function roleOf(shape: XmlElement): string | undefined {
  const type = placeholderOf(shape)?.attributes.type ?? "";
  return placeholderOf(shape) && (ROLES[type] ?? FOOTERS[type] ?? "body");
}

/** What a slide takes from its layout, its master and their theme. */
export class Design {
  readonly layout?: XmlElement;
  readonly master?: XmlElement;
  readonly #pkg: Package;
  readonly #slide: string;
  readonly #theme?: XmlElement;
  readonly #defaultText?: XmlElement;
  readonly #colourSlots: Attributes;

  constructor(pkg: Package, slide: string) {
    const [layout] = pkg.related(slide, "slideLayout");
    const [master] = layout ? pkg.related(layout, "slideMaster") : [];
    const [theme] = master ? pkg.related(master, "theme") : [];
    this.#pkg = pkg;
    this.#slide = slide;
    this.layout = layout ? pkg.xml(layout) : undefined;
    this.master = master ? pkg.xml(master) : undefined;
    this.#theme = theme ? pkg.xml(theme).child("a:themeElements") : undefined;
    this.#defaultText = pkg.xml(pkg.main).child("p:defaultTextStyle");
    const [override] = [pkg.xml(slide), this.layout].flatMap(
      (root) => root?.child("p:clrMapOvr", "a:overrideClrMapping") ?? [],
    );
    this.#colourSlots = (override ?? this.master?.child("p:clrMap"))?.attributes ?? COLOUR_SLOTS;
  }

  /** The shape, and then the placeholders that it inherits from. */
  lineage(shape: XmlElement): XmlElement[] {
    const role = roleOf(shape);
    if (!role) return [shape];
    const placeholders = (root?: XmlElement) =>
      root?.child("p:cSld", "p:spTree")?.children.filter(placeholderOf) ?? [];
    const indexOf = (element: XmlElement) => placeholderOf(element)?.attributes.idx;
    const inLayout =
      placeholders(this.layout).find((other) => indexOf(shape) && indexOf(other) === indexOf(shape)) ??
      placeholders(this.layout).find((other) => roleOf(other) === role);
    const inMaster = placeholders(this.master).find(
      (other) => roleOf(other) === (role === "subtitle" ? "body" : role),
    );
    return [shape, inLayout, inMaster].filter((element) => element !== undefined);
  }

  /** The list of paragraph styles that applies where no shape says otherwise. */
  textStyle(role: string | undefined): XmlElement | undefined {
    if (!role) return this.#defaultText;
    const name = role === "title" ? "title" : role === "body" || role === "subtitle" ? "body" : "other";
    return this.master?.child("p:txStyles", `p:${name}Style`);
  }

  font(typeface = "+mn-lt"): string | undefined {
    const scheme = { "+mn-lt": "a:minorFont", "+mj-lt": "a:majorFont" }[typeface];
    return scheme ? this.#theme?.child("a:fontScheme", scheme, "a:latin")?.attributes.typeface : typeface;
  }

  themeColour(name: string): string | undefined {
    const colour = this.#theme?.child("a:clrScheme", `a:${this.#colourSlots[name] ?? name}`)?.children[0];
    return (colour?.attributes.lastClr ?? colour?.attributes.val)?.toUpperCase();
  }

  /** The hash of the picture in a fill, if that is on the slide itself. */
  image(fill: XmlElement): string | undefined {
    if (fill.document !== this.#pkg.xml(this.#slide).document) return undefined;
    const part = this.#pkg.relationship(this.#slide, fill.child("a:blip")?.attributes["r:embed"])?.target;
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
