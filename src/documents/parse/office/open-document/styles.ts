import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import { firstFont } from "../../markup/css.ts";
import { childAt, childrenOf, type Element, findAll, indexBy } from "../../markup/tree.ts";
import { type ListLevel, MAX_LEVELS } from "../../prose/lists.ts";
import type { Style } from "../../prose/marks.ts";
import { formatStartingWith } from "../../prose/numbers.ts";

/** The styles that one part of an OpenDocument file can use. */
export class Styles {
  private readonly styles = new Map<string, Element>();
  private readonly lists: Map<string | undefined, Element>;
  private readonly fonts: Map<string | undefined, Element>;
  private readonly outline?: Element;
  private readonly timeFormats: Map<string | undefined, Element>;
  private readonly resolved = new Map<string, Style>();

  /** The later root's styles win. */
  constructor(roots: (Element | undefined)[]) {
    const all = roots
      .flatMap((root) => childrenOf(root, "font-face-decls", "styles", "automatic-styles"))
      .flatMap((group) => childrenOf(group));
    const named = (name: string) => all.filter((element) => element.name === name);
    for (const style of named("style"))
      this.styles.set(`${style.attributes.family} ${style.attributes.name}`, style);
    this.lists = indexBy(named("list-style"), "name");
    this.fonts = indexBy(named("font-face"), "name");
    this.timeFormats = indexBy([...named("date-style"), ...named("time-style")], "name");
    this.outline = named("outline-style")[0];
  }

  /** A style, then its ancestors. */
  chain(family: string, name: string | undefined): Element[] {
    const chain = new Set<Element>();
    const find = (one?: string) => this.styles.get(`${family} ${one}`);
    for (
      let style = find(name);
      style && !chain.has(style);
      style = find(style.attributes["parent-style-name"])
    )
      chain.add(style);
    return [...chain];
  }

  /** A property of a style's layout, such as whether its slide is hidden. */
  property(family: string, name: string | undefined, property: string): string | undefined {
    return this.chain(family, name)
      .map((style) => childAt(style, `${family}-properties`)?.attributes[property])
      .find(Boolean);
  }

  /** The format, in Excel's terms, if a cell's style shows a number as a date or a time. */
  timeFormat(name: string | undefined): string | undefined {
    const format = this.timeFormats.get(this.chain("table-cell", name)[0]?.attributes["data-style-name"]);
    return format && (format.name === "date-style" ? "yyyy-mm-dd" : "hh:mm");
  }

  text(family: string, name: string | undefined): Style | undefined {
    if (name === undefined) return undefined;
    return getOrInsert(this.resolved, `${family} ${name}`, () =>
      Object.assign(
        {},
        ...this.chain(family, name)
          .reverse()
          .map((style) => this.direct(childAt(style, "text-properties"))),
      ),
    );
  }

  /** The levels of a list style or, without a name, of the headings' numbering. */
  levels(name?: string): (ListLevel | undefined)[] {
    const levels = indexBy(childrenOf(name === undefined ? this.outline : this.lists.get(name)), "level");
    return Array.from({ length: MAX_LEVELS }, (_, depth) => {
      const level = levels.get(String(depth + 1));
      return level && this.level(level, depth);
    }).map((level, depth, all) => level && withoutBlankPlaces(level, depth, all));
  }

  private level(level: Element, depth: number): ListLevel {
    const {
      "num-format": sample,
      "num-prefix": prefix = "",
      "num-suffix": suffix = "",
      ...more
    } = level.attributes;
    if (/-(?:bullet|image)$/.test(level.name))
      return {
        format: "bullet",
        template: more["bullet-char"] ?? "•",
        start: 1,
        font: this.direct(findAll(level, "text-properties")[0]).font,
      };
    const shown = Math.min(Number(more["display-levels"]) || 1, depth + 1);
    const places = Array.from({ length: shown }, (_, at) => `%${depth + 2 - shown + at}`).join(".");
    const format = sample ? (formatStartingWith(sample.split(",")[0] ?? "") ?? "decimal") : "none";
    return {
      format: more["num-letter-sync"] === "true" ? format.replace("Alpha", "Letter") : format,
      template: more["num-list-format"]?.replace(/%(\d+)%/g, "%$1") ?? prefix + places + suffix,
      start: Number(more["start-value"] ?? 1),
      isLegal: more["is-legal"] === "true",
    };
  }

  private direct(properties: Element | undefined): Style {
    const {
      display,
      "text-line-through-style": line,
      "text-position": offset,
      ...more
    } = properties?.attributes ?? {};
    const lines = [line, more["text-line-through-type"]].filter(Boolean);
    const font =
      this.fonts.get(more["font-name"] ?? "")?.attributes["font-family"] ??
      more["font-family"] ??
      more["font-name"];
    const height = offset?.startsWith("su")
      ? offset.startsWith("sub")
        ? -100
        : 100
      : Number.parseFloat(offset ?? "");
    return {
      ...(display && { hidden: display === "none" }),
      ...(lines.length > 0 && { struck: !lines.includes("none") }),
      ...(offset && { position: height >= 15 ? "raised" : height < 0 ? "lowered" : "level" }),
      ...(font && { font: firstFont(font) }),
    };
  }
}

/** A level without a number leaves no dot in the numbers below it. */
function withoutBlankPlaces(level: ListLevel, depth: number, all: (ListLevel | undefined)[]): ListLevel {
  const isBlank = (place: string) =>
    Number(place) <= depth && /^(?:none|bullet)$/.test(all[Number(place) - 1]?.format ?? "none");
  return {
    ...level,
    template: level.template.replace(/%(\d+)\./g, (whole, place) => (isBlank(place) ? "" : whole)),
  };
}
