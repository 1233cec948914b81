import type { Report } from "../../../../engine/node.ts";
import { allSides, mapSides, type Side, type Sides, WRITERS } from "../../../../sides.ts";
import type { XmlElement } from "../../xml.ts";
import { type Format, mergeFormats } from "../format.ts";
import { isOn, valOf } from "../read/elements.ts";
import { formatOfStyle } from "../read/style-formats.ts";
import type { Version } from "../read/version.ts";

/** What the writers made of the styles and lists. */
export interface DefinitionChanges {
  /** The merged format of each style that a writer changed, by name. */
  styles: Map<string, Format>;
  /** The version to take each new style from, and null for a deleted one. */
  addedOrDeleted: Map<string, Version | null>;
  /** The settings that changed in any style. */
  restyledKeys: Set<string>;
  /** The version whose look each changed list has, by its key. */
  lists: Map<string, Version>;
}

/** LibreOffice adds and drops these by itself. */
const AUTOMATIC = new RegExp(
  `^(${["heading|body text|caption|header and footer|(table|frame) (contents|heading)|index( heading| link)?", "list( bullet| number| continue)?( [0-9])?|listlabel [0-9]+|bullets|numbering symbols|line number(ing)?", "(foot|end)note (characters|anchor|reference|text)|header|footer|(followed)?hyperlink|rubies|.* [(].*[)]"].join("|")})$`,
);

/** Merges styles setting by setting, and lists level by level. `reportAt` gives the report for one place. */
export function mergeDefinitions(
  versions: Sides<Version>,
  reportAt: (where: string) => Report,
): DefinitionChanges {
  const changes: DefinitionChanges = {
    styles: new Map(),
    addedOrDeleted: new Map(),
    restyledKeys: new Set(),
    lists: new Map(),
  };
  for (const name of new Set(allSides(versions).flatMap(({ styles }) => [...styles.byName.keys()]))) {
    const elements = mapSides(versions, ({ styles }) => styles.byName.get(name));
    const title = valOf(allSides(elements).find(Boolean), "w:name") ?? name;
    mergeStyle(name, elements, versions, reportAt(`style ${JSON.stringify(title)}`), changes);
  }
  const ids = mapSides(versions, ({ lists }) => new Map([...lists.keys].map(([id, key]) => [key, id])));
  for (const key of ids.base.keys()) {
    const side = listChanger(
      mapSides(ids, (all) => all.get(key)),
      versions,
      reportAt(`the list of ${JSON.stringify(key.replace(/^old (style\n)?/, "").slice(0, 40))}`),
    );
    if (side) changes.lists.set(key, versions[side]);
  }
  return changes;
}

function mergeStyle(
  name: string,
  elements: Sides<XmlElement | undefined>,
  versions: Sides<Version>,
  report: Report,
  changes: DefinitionChanges,
): void {
  const formats = mapSides(elements, (style, side) => style && formatOfStyle(versions[side], style));
  const texts = mapSides(formats, (format) => format?.describe() ?? null);
  const { base, theirs, mine } = formats;
  const isAutomatic = (side: Side) => versions[side].isFromLibreOffice && AUTOMATIC.test(name);
  if (!base) {
    const adders = WRITERS.filter((side) => formats[side] && !isAutomatic(side));
    // Each program has its own idea of a built-in style.
    const isCustom = allSides(elements).some((style) => isOn(style?.attributes["w:customStyle"] ?? "0"));
    const side =
      isCustom && theirs && mine && theirs.meaning !== mine.meaning && adders.length > 1
        ? report.clash("", texts)
        : adders[0];
    if (adders.includes("theirs")) report.edit("", null, texts.theirs);
    if (side && side !== "base") changes.addedOrDeleted.set(name, versions[side]);
    if (side && side !== "base" && isCustom && theirs && mine)
      changes.styles.set(name, formats[side] as Format);
    return;
  }
  const deleter = WRITERS.find((side) => !formats[side] && !versions[side].isConverted && !isAutomatic(side));
  const isChanged = WRITERS.some((side) => formats[side] && formats[side].meaning !== base.meaning);
  if (deleter === "theirs") report.edit("", texts.base, null);
  if (deleter && (!isChanged || report.clash("", texts) === deleter))
    return void changes.addedOrDeleted.set(name, null);
  const present = mapSides(formats, (format, side) =>
    format && !(versions[side].isConverted && format.meaning === base.meaning) ? format : base,
  );
  const merged = mergeFormats(present, versions, report);
  if (allSides(present).every(({ detail }) => detail === base.detail)) return;
  changes.styles.set(name, merged);
  for (const { key, isUnstable } of [...base.settings.values(), ...merged.settings.values()])
    if (!isUnstable && base.get(key) !== merged.get(key)) changes.restyledKeys.add(key);
}

/** Only the levels that are in use count, since programs fill in the others as they like. */
function listChanger(
  ids: Sides<string | undefined>,
  versions: Sides<Version>,
  report: Report,
): Side | undefined {
  const levels = [...versions.base.lists.levelsInUse(ids.base as string)].sort();
  const describe = (side: Side, level: number) =>
    ids[side] === undefined ? undefined : versions[side].lists.describeLevel(ids[side], level);
  const looks = mapSides(ids, (_, side) =>
    levels
      .map((level) => (describe("base", level) && describe(side, level)) ?? describe("base", level))
      .join("\n"),
  );
  const [changer, second] = WRITERS.filter((side) => looks[side] !== looks.base);
  if (changer === "theirs") report.edit("", looks.base, looks.theirs);
  if (second && looks.theirs !== looks.mine) return report.clash("", looks);
  // A level that a writer is the first to use may be one that only that writer's version has.
  const deepens = (side: Side) =>
    ids[side] !== undefined &&
    [...versions[side].lists.levelsInUse(ids[side])].some(
      (level) => !describe("base", level) && describe(side, level),
    );
  return changer ?? WRITERS.find(deepens);
}
