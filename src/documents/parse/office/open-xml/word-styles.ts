import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import { childAt, childrenOf, type Element, indexBy, isTrue, valueAt } from "../../markup/tree.ts";
import {
  formatOfCode,
  ListCounter,
  type ListLevel,
  MAX_LEVELS,
  nextMarker,
  type WordList,
} from "../../prose/lists.ts";
import { offsetPosition, type Style } from "../../prose/marks.ts";

/** A Word file's styles and lists. Where Word 2003 XML names an element otherwise, that name comes second. */
export class WordStyles {
  private readonly styles: Map<string | undefined, Element>;
  private readonly defaultId?: string;
  private readonly uses: Map<string | undefined, Element>;
  private readonly definitions: Map<string | undefined, Element>;
  private readonly chains = new Map<string | undefined, Element[]>();
  private readonly runStyles = new Map<string | undefined, Style>();
  private readonly lists = new Map<string, WordList>();
  private readonly counters = new Map<Element | undefined, ListCounter>();

  constructor(styles: Element | undefined, numbering: Element | undefined) {
    const all = childrenOf(styles, "style");
    this.styles = indexBy(all, "styleId");
    this.defaultId = all.find(
      ({ attributes }) => attributes.type === "paragraph" && isTrue(attributes.default),
    )?.attributes.styleId;
    const byId = (name: string, id: string) => indexBy(childrenOf(numbering, name), id);
    this.uses = new Map([...byId("num", "numId"), ...byId("list", "ilfo")]);
    this.definitions = new Map([...byId("abstractNum", "abstractNumId"), ...byId("listDef", "listDefId")]);
  }

  /** What a paragraph's runs start from. */
  ofParagraph(properties: Element | undefined): Style {
    return this.named(valueAt(properties, "pStyle") ?? this.defaultId);
  }

  ofRun(properties: Element | undefined): Style | undefined {
    return properties && { ...this.named(valueAt(properties, "rStyle")), ...directStyle(properties) };
  }

  /** Counts a paragraph that is in a list, by its own properties or its style's, and returns its marker. */
  nextMarker(properties: Element | undefined): string {
    const chain = this.chain(valueAt(properties, "pStyle") ?? this.defaultId);
    const sources = [properties, ...chain.map((style) => childAt(style, "pPr"))].flatMap((one) =>
      childrenOf(one, "numPr", "listPr"),
    );
    const first = (...names: string[]) =>
      sources.flatMap((source) => childrenOf(source, ...names))[0]?.attributes.val;
    const id = first("numId", "ilfo");
    if (!id || !this.uses.has(id)) return "";
    const ofStyle = () =>
      childrenOf(this.definitionOf(id), "lvl").find(
        (level) => valueAt(level, "pStyle") === (chain[0]?.attributes.styleId ?? ""),
      );
    const depth = Number(first("ilvl") ?? ofStyle()?.attributes.ilvl ?? 0);
    return nextMarker(
      getOrInsert(this.lists, id, () => this.readList(id)),
      depth,
    );
  }

  private named(id: string | undefined): Style {
    return getOrInsert(this.runStyles, id, () =>
      Object.assign(
        {},
        ...this.chain(id)
          .map((style) => directStyle(childAt(style, "rPr")))
          .reverse(),
      ),
    );
  }

  /** A style, then those that it is based on. */
  private chain(id: string | undefined): Element[] {
    return getOrInsert(this.chains, id, () => {
      const chain = new Set<Element>();
      for (
        let style = id && this.styles.get(id);
        style && !chain.has(style);
        style = this.styles.get(valueAt(style, "basedOn") ?? "")
      )
        chain.add(style);
      return [...chain];
    });
  }

  /** A definition may only name a list style, which leads to the real one. */
  private definitionOf(id: string): Element | undefined {
    const use = this.uses.get(id);
    const own = this.definitions.get(valueAt(use, "abstractNumId") ?? valueAt(use, "ilst"));
    const link = valueAt(own, "numStyleLink") ?? valueAt(own, "listStyleLink");
    return (
      (link && [...this.definitions.values()].find((other) => valueAt(other, "styleLink") === link)) || own
    );
  }

  private readList(id: string): WordList {
    const definition = this.definitionOf(id);
    const defined = indexBy(childrenOf(definition, "lvl"), "ilvl");
    const overrides = indexBy(childrenOf(this.uses.get(id), "lvlOverride"), "ilvl");
    const restarts = new Map<number, number>();
    const levels = Array.from({ length: MAX_LEVELS }, (_, depth) => {
      const override = overrides.get(String(depth));
      const element = childAt(override, "lvl") ?? defined.get(String(depth));
      const level = element && readLevel(element);
      const start = valueAt(override, "startOverride");
      if (start === undefined || !level) return level;
      restarts.set(depth, Number(start));
      return { ...level, start: Number(start) };
    });
    return { levels, restarts, counter: getOrInsert(this.counters, definition, () => new ListCounter()) };
  }
}

function readLevel(level: Element): ListLevel {
  const custom = childAt(level, "AlternateContent", "Fallback");
  const restart = valueAt(level, "lvlRestart");
  return {
    format: valueAt(custom ?? level, "numFmt") ?? formatOfCode(Number(valueAt(level, "nfc") ?? 0)),
    template: valueAt(level, "lvlText") ?? "",
    start: Number(valueAt(level, "start") ?? 0) || 0,
    font: childAt(level, "rPr", "rFonts")?.attributes.ascii,
    isLegal: isOn(childAt(level, "isLgl")),
    restartedBy: restart === undefined ? undefined : Number(restart),
  };
}

function directStyle(properties: Element | undefined): Style {
  const style: Style = {};
  for (const property of childrenOf(properties)) {
    const { name, attributes } = property;
    if (name === "vanish") style.hidden = isOn(property);
    else if (name === "strike" || name === "dstrike") style.struck ||= isOn(property);
    else if (name === "position") style.position ??= offsetPosition(Number.parseFloat(attributes.val ?? ""));
    else if (name === "vertAlign" && attributes.val === "baseline") style.position ??= "level";
    else if (name === "vertAlign") style.position = attributes.val === "superscript" ? "raised" : "lowered";
    else if (name === "rFonts" && (attributes.asciiTheme ?? attributes.ascii))
      style.font = attributes.asciiTheme ?? attributes.ascii;
  }
  return style;
}

/** A switch is on unless it says otherwise. */
export function isOn(element: Element | undefined): boolean {
  return element !== undefined && isTrue(element.attributes.val ?? "1");
}
