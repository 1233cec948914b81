import type { XmlElement } from "../../xml.ts";
import { blockNode } from "../merge/nodes.ts";
import type { Block } from "../model.ts";
import { describeSetting } from "../setting-names.ts";
import { storyOf } from "./blocks.ts";
import { InheritedFormat } from "./inherited-format.ts";
import type { Version } from "./version.ts";

export const SLOTS = ["header", "footer"].flatMap((part) =>
  Object.entries({ default: "", first: "first-page ", even: "even-page " }).map(([type, prefix]) => ({
    part,
    type,
    name: prefix + part,
  })),
);
export type Slot = (typeof SLOTS)[number];

/** Headers and footers by name. One that says the same as in the section before is left out, as is an empty first one. */
export function headersOf(version: Version): Map<string, Block> {
  const headers = new Map<string, Block>();
  const inBase = version.isConverted && version.base ? headersOf(version.base) : undefined;
  const { sections } = version;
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

export function nameOf({ name }: Slot, index: number): string {
  return index === 0 ? `the ${name}` : `the ${name} of page section ${index + 1}`;
}

export function storyIn(version: Version, section: XmlElement | undefined, { part, type }: Slot) {
  const { pkg } = version;
  const reference = section
    ?.childrenNamed(`w:${part}Reference`)
    .find(({ attributes }) => (attributes["w:type"] ?? "default") === type);
  const found = pkg.relationship(pkg.main, reference?.attributes["r:id"]);
  return found && pkg.has(found.target)
    ? { id: found.id, name: found.target, story: storyOf(version, pkg.xml(found.target)) }
    : undefined;
}

export function contentOf(story: Block): string {
  return story.blocks.every(({ type, runs }) => type === "paragraph" && runs.length === 0)
    ? ""
    : blockNode(story).value;
}

/** Each section's page setup and, past the first, its own headers and footers. */
export function pageSetupOf(version: Version): string[] {
  const context = new InheritedFormat(version);
  const headers = headersOf(version);
  return version.sections.map((section, index) => {
    const own = index === 0 ? [] : SLOTS.flatMap((slot) => headers.get(nameOf(slot, index)) ?? []);
    const settings = [...context.format(section).settings.values()].filter(({ isUnstable }) => !isUnstable);
    return [...settings.map(describeSetting).sort(), ...own.map(contentOf)].join(", ");
  });
}
