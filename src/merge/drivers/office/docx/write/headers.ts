import { writeElement } from "../../write-xml.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import type { Block } from "../model.ts";
import { contentOf, nameOf, SLOTS, type Slot, storyIn } from "../read/headers.ts";
import { BlockWriter } from "./blocks.ts";
import type { Ids } from "./ids.ts";
import type { Output } from "./output.ts";

/** A section's settings with their references to headers, which come first. Those of a tracked change have none. */
const SECTION_START =
  /(?<!<w:sectPrChange[^<>]*>\s*)<w:sectPr(\s[^<>]*?)?(\/?)>((?:\s*<w:(?:header|footer)Reference[^<>]*>(?:<\/w:\w+Reference>)?)*)/g;

/** Writes the merged headers and footers, and returns the body's XML with references to them. */
export function writeHeaders(
  body: string,
  headers: Map<string, Block>,
  output: Output,
  ids: Ids,
  restate: (merged: Block, own: Block) => Block,
): string {
  const { carrier } = output;
  const { sections } = carrier;
  const shown = new Map<Slot, string>();
  const taken = new Set<string>();
  const referenceTo = (slot: Slot, index: number): string | undefined => {
    const merged = headers.get(nameOf(slot, index));
    const own = storyIn(carrier, sections[index], slot);
    if (merged) shown.set(slot, contentOf(merged));
    const story = merged && own ? restate(merged, own.story) : merged;
    const isSame = own && contentOf(own.story) === (shown.get(slot) ?? "");
    if (!story && !isSame) return undefined;
    if (own && isSame && taken.has(`same ${own.name}`)) return own.id;
    const isFree = own && !taken.has(own.name);
    const written = story ?? (own?.story as Block);
    const model = { name: written.origin.partOf(written.element), root: written.element };
    const { name, id } = isFree ? own : output.addPartLike(model, written.origin);
    taken.add(name).add(`${isSame ? "same" : "other"} ${name}`);
    output.setContent(name, written.element, new BlockWriter(output, ids, name).story(written));
    return id;
  };
  let index = 0;
  return body.replace(SECTION_START, (found, attributes = "", isEmpty: string, old: string) => {
    const wanted = SLOTS.flatMap((slot) => {
      const id = referenceTo(slot, index);
      return id ? { name: `w:${slot.part}Reference`, attributes: { "w:type": slot.type, "r:id": id } } : [];
    });
    index++;
    const toText = (all: Pick<XmlElement, "name" | "attributes">[]) =>
      all
        .map(({ name, attributes }) => `${name} ${attributes["w:type"]} ${attributes["r:id"]}`)
        .sort()
        .join();
    if (toText(wanted) === toText(parseXml(`<all>${old}</all>`).children)) return found;
    return `<w:sectPr${attributes}>${wanted.map((one) => writeElement(one.name, one.attributes)).join("")}${isEmpty && "</w:sectPr>"}`;
  });
}
