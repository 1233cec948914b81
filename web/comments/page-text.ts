/** What a page shows otherwise than its source spells it: white space, Markdown's marks, and a link's address. */
const UNSEEN = /\]\([^)\s]*\)|[\s*_`~#>|[\]\\\u00ad-]/g;

/** The text of a part of the page, in which words of the source can be found again. */
export class PageText {
  private text = "";
  /** The text nodes, each with where it starts in `text`. */
  private readonly nodes: { node: Text; start: number }[] = [];

  constructor(root: Element) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode as Text;
      this.nodes.push({ node, start: this.text.length });
      this.text += seen(node.data);
    }
  }

  /** The first place of `words` that is not before `from`, or the one that comes `skip` places later. */
  find(words: string, from?: Node, skip = 0): Range | undefined {
    const wanted = seen(words);
    const isBefore = ({ node }: { node: Text }) =>
      from && from.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING;
    let start = this.text.indexOf(wanted, this.nodes.find((part) => !isBefore(part))?.start);
    for (let left = skip; left > 0 && start !== -1; left--)
      start = this.text.indexOf(wanted, start + wanted.length);
    return wanted && start !== -1 ? this.rangeOf(start, wanted.length) : undefined;
  }

  /** The place of `words` between `lead` and `rest`, if there is exactly one. */
  findBetween(lead: string, words: string, rest: string): Range | undefined {
    const whole = seen(lead) + seen(words) + seen(rest);
    const start = this.text.indexOf(whole);
    const isSure = seen(words) && start !== -1 && start === this.text.lastIndexOf(whole);
    return isSure ? this.rangeOf(start + seen(lead).length, seen(words).length) : undefined;
  }

  private rangeOf(start: number, length: number): Range {
    const range = new Range();
    range.setStart(...this.placeOf(start));
    const [node, offset] = this.placeOf(start + length - 1);
    range.setEnd(node, offset + 1);
    return range;
  }

  private placeOf(index: number): [Text, number] {
    const { node, start } = this.nodes.findLast((part) => part.start <= index) as PageText["nodes"][number];
    let offset = index - start;
    for (const { 0: skipped, index: at } of node.data.matchAll(UNSEEN))
      if (at <= offset) offset += skipped.length;
    return [node, offset];
  }
}

/** How often `words` are in `text`. */
export function countIn(text: string, words: string): number {
  return seen(words) ? seen(text).split(seen(words)).length - 1 : 0;
}

function seen(text: string): string {
  return text.replace(UNSEEN, "");
}
