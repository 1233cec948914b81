import { writeElement } from "../../write-xml.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { nodeOf } from "../merge/nodes.ts";
import type { Block } from "../model.ts";
import { describeSetting } from "../setting-names.ts";
import { BlockWriter } from "../write/blocks.ts";
import type { Ids } from "../write/ids.ts";
import type { Output } from "../write/output.ts";
import { storyOf } from "./blocks.ts";
import { InheritedFormat } from "./inherited-format.ts";
import type { Version } from "./version.ts";

const SLOTS = ["header", "footer"].flatMap((part) =>
  Object.entries({ default: "", first: "first-page ", even: "even-page " }).map(([type, prefix]) => ({
    part,
    type,
    name: prefix + part,
  })),
);
type Slot = (typeof SLOTS)[number];

/** A section's settings with their references to headers, which come first. Those of a tracked change have none. */
const SECTION_START =
  /(?<!<w:sectPrChange[^<>]*>\s*)<w:sectPr(\s[^<>]*?)?(\/?)>((?:\s*<w:(?:header|footer)Reference[^<>]*>(?:<\/w:\w+Reference>)?)*)/g;

/** The page setup of each section, in order. */
export function sectionsOf({ root }: Version): XmlElement[] {
  return root.descendants("w:sectPr").filter(({ parent }) => parent?.name !== "w:sectPrChange");
}

/** Headers and footers by name. One that says the same as in the section before is left out, as is an empty first one. */
export function headersOf(version: Version): Map<string, Block> {
  const headers = new Map<string, Block>();
  const inBase = version.isConverted && version.base ? headersOf(version.base) : undefined;
  const sections = sectionsOf(version);
  for (const slot of SLOTS) {
    let shown = "";
    sections.forEach((section, index) => {
      const name = nameOf(slot, index);
      // LibreOffice drops and invents those that are not shown.
      const isUnused =
        slot.type === "first"
          ? !section.child("w:titlePg")
          : slot.type === "even" && !version.part("settings")?.root.child("w:evenAndOddHeaders");
      const story = inBase && isUnused ? inBase.get(name) : storyIn(version, section, slot)?.story;
      if (story && contentOf(story) !== shown) headers.set(name, story);
      shown = story ? contentOf(story) : shown;
    });
  }
  return headers;
}

/** Writes the merged headers and footers, and returns the body's XML with references to them. */
export function writeHeaders(
  body: string,
  headers: Map<string, Block>,
  output: Output,
  ids: Ids,
  restate: (merged: Block, own: Block) => Block,
): string {
  const { carrier } = output;
  const sections = sectionsOf(carrier);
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

function nameOf({ name }: Slot, index: number): string {
  return index === 0 ? `the ${name}` : `the ${name} of page section ${index + 1}`;
}

function storyIn(version: Version, section: XmlElement | undefined, { part, type }: Slot) {
  const { pkg } = version;
  const reference = section
    ?.childrenNamed(`w:${part}Reference`)
    .find(({ attributes }) => (attributes["w:type"] ?? "default") === type);
  const found = pkg.relationship(pkg.main, reference?.attributes["r:id"]);
  return found && pkg.has(found.target)
    ? { id: found.id, name: found.target, story: storyOf(version, pkg.xml(found.target)) }
    : undefined;
}

function contentOf(story: Block): string {
  return story.blocks.every(({ type, runs }) => type === "paragraph" && runs.length === 0)
    ? ""
    : nodeOf(story).value;
}

/** Each section's page setup and, past the first, its own headers and footers. */
export function pageSetupOf(version: Version): string[] {
  const context = new InheritedFormat(version, false);
  const headers = headersOf(version);
  return sectionsOf(version).map((section, index) => {
    const own = index === 0 ? [] : SLOTS.flatMap((slot) => headers.get(nameOf(slot, index)) ?? []);
    const settings = [...context.format(section).settings.values()].filter(({ isUnstable }) => !isUnstable);
    return [...settings.map(describeSetting).sort(), ...own.map(contentOf)].join(", ");
  });
}
