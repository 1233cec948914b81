import { Theme } from "../../drawing/theme.ts";
import type { Package } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";

const ROLES: Record<string, string> = { ctrTitle: "title", title: "title", subTitle: "subtitle" };
const FOOTERS: Record<string, string> = { dt: "date", ftr: "footer", hdr: "header", sldNum: "slide number" };

export function placeholderOf(shape: XmlElement): XmlElement | undefined {
  return shape.children[0]?.child("p:nvPr", "p:ph");
}

/** What a placeholder is for, in a reader's words. LibreOffice keeps only these distinctions. */
export function roleOf(shape: XmlElement): string | undefined {
  const type = placeholderOf(shape)?.attributes.type ?? "";
  return placeholderOf(shape) && (ROLES[type] ?? FOOTERS[type] ?? "body");
}

/** What a slide takes from its layout, its master and their theme. */
export class Design extends Theme {
  readonly layout?: XmlElement;
  readonly master?: XmlElement;
  readonly #defaultText?: XmlElement;

  constructor(pkg: Package, slide: string) {
    const [layoutPart] = pkg.related(slide, "slideLayout");
    const [masterPart] = layoutPart ? pkg.related(layoutPart, "slideMaster") : [];
    const [layout, master] = [layoutPart, masterPart].map((part) => (part ? pkg.xml(part) : undefined));
    const [override] = [pkg.xml(slide), layout].flatMap(
      (root) => root?.child("p:clrMapOvr", "a:overrideClrMapping") ?? [],
    );
    super(pkg, slide, masterPart, (override ?? master?.child("p:clrMap"))?.attributes);
    this.layout = layout;
    this.master = master;
    this.#defaultText = pkg.xml(pkg.main).child("p:defaultTextStyle");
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

  /** The language of text that names none. LibreOffice writes its own into the master, and into all such text. */
  get language(): string | undefined {
    const usual = this.#defaultText?.child("a:defPPr", "a:defRPr")?.attributes.lang;
    return usual ?? /\slang="([^"]+)"/.exec(this.master?.document ?? "")?.[1];
  }

  /** The list of paragraph styles that applies where no shape says otherwise. */
  textStyle(role: string | undefined): XmlElement | undefined {
    if (!role) return this.#defaultText;
    const name = role === "title" ? "title" : role === "body" || role === "subtitle" ? "body" : "other";
    return this.master?.child("p:txStyles", `p:${name}Style`);
  }
}
