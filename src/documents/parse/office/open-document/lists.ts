import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import type { Flow } from "../../markup/flow.ts";
import { allText, childrenOf, type Element, findAll } from "../../markup/tree.ts";
import { ListCounter, type ListLevel } from "../../prose/lists.ts";
import { BULLET } from "../../prose/writer.ts";
import type { Styles } from "./styles.ts";

interface OpenList {
  styleName: string;
  counter: ListCounter;
  depth: number;
  out: unknown;
}

/** Numbers the lists and headings of an OpenDocument file. */
export class Lists {
  private open?: OpenList;
  /** By id, and the latest of each style. */
  private readonly counters = new Map<string, ListCounter>();
  private readonly levels = new Map<string | undefined, (ListLevel | undefined)[]>();
  private readonly headings = new ListCounter();

  constructor(
    private readonly styles: Styles,
    private readonly isSlides: boolean,
  ) {}

  write(list: Element, flow: Flow): void {
    const before = this.open;
    // A list in a note or a frame is no part of the list around it.
    const outer = before?.out === flow.out ? before : undefined;
    const styleName =
      list.attributes["style-name"] ??
      outer?.styleName ??
      this.styleOfParagraph(findAll(list, "p", "h")[0]) ??
      "";
    const open = {
      styleName,
      counter: outer?.counter ?? this.counterOf(list, styleName),
      depth: outer ? outer.depth + 1 : 0,
      out: flow.out,
    };
    this.open = open;
    for (const item of childrenOf(list)) {
      const [first] = childrenOf(item, "p", "h", "list");
      const isCounted =
        item.name === "list-item" &&
        first &&
        first.name !== "list" &&
        (!this.isSlides || allText(first).trim());
      if (isCounted) flow.out.startItem(this.marker(open, item.attributes["style-override"], item));
      flow.children(item);
      flow.out.endItem();
    }
    this.open = before;
  }

  /** A paragraph that names its list, and lies in none. */
  writeNumbered(paragraph: Element, flow: Flow): void {
    const { "list-id": id, level = 1, "style-name": styleName = "" } = paragraph.attributes;
    const counter = getOrInsert(this.counters, `id ${id}`, () => new ListCounter());
    flow.out.startItem(this.marker({ styleName, counter, depth: Number(level) - 1 }, undefined, paragraph));
    flow.children(paragraph);
  }

  startHeading(heading: Element, flow: Flow): void {
    const { "outline-level": level = 1, "is-list-header": isBare } = heading.attributes;
    if (this.open?.out === flow.out || isBare === "true" || this.styleOfParagraph(heading) === "") return;
    flow.out.startItem(this.headings.next(this.levelsOf(undefined), Number(level) - 1, startOf(heading)));
  }

  private marker(
    { styleName, counter, depth }: Omit<OpenList, "out">,
    override: string | undefined,
    item: Element,
  ): string {
    const levels = this.levelsOf(override ?? styleName);
    const marker = levels[depth] ? counter.next(levels, depth, startOf(item)) : BULLET;
    return this.isSlides && marker === BULLET ? "" : marker;
  }

  private counterOf({ attributes }: Element, styleName: string): ListCounter {
    const continued = attributes["continue-list"]
      ? `id ${attributes["continue-list"]}`
      : attributes["continue-numbering"] === "true" && `style ${styleName}`;
    const counter = (continued && this.counters.get(continued)) || new ListCounter();
    this.counters.set(`id ${attributes.id}`, counter).set(`style ${styleName}`, counter);
    return counter;
  }

  private levelsOf(name: string | undefined) {
    return getOrInsert(this.levels, name, () => this.styles.levels(name));
  }

  private styleOfParagraph(paragraph: Element | undefined): string | undefined {
    const chain = this.styles.chain("paragraph", paragraph?.attributes["style-name"]);
    return chain.map(({ attributes }) => attributes["list-style-name"]).find((name) => name !== undefined);
  }
}

function startOf({ attributes }: Element): number | undefined {
  const start = Number(attributes["start-value"]);
  return start >= 0 ? start : undefined;
}
