import type { Report } from "../../../engine/node.ts";
import { allSides, mapSides, type Side, type Sides } from "../../../sides.ts";
import type { Attributes, XmlElement } from "../xml.ts";
import type { Version } from "./read/version.ts";
import { describeSetting, nameOfSetting } from "./setting-names.ts";

/** One property that people set by itself, such as bold or the space before a paragraph. */
export interface Setting {
  /** Such as `rPr/b` or `pPr/spacing@before`. */
  key: string;
  /** The same however a program spells it, and empty for the default. */
  meaning: string;
  /** LibreOffice changes it by merely saving. */
  isUnstable: boolean;
  origin: Version;
  /** The names of the elements around it. */
  path: string[];
  /** A whole element, or else some attributes of the last one of `path`. */
  xml?: string;
  attributes?: Attributes;
}

export type Settings = ReadonlyMap<string, Setting>;

/** The direct formatting of a run, paragraph, cell, row, table or style. */
export class Format {
  /** Those that differ from what the styles give. */
  readonly settings: Settings;
  /** Those that say again what the styles give, as LibreOffice's often do. */
  readonly repeated: Setting[];
  /** Where it was read from, unless it is made of several. */
  readonly stored?: { origin: Version; elements: XmlElement[] };
  readonly meaning: string;
  /** With the unstable settings. */
  readonly detail: string;

  constructor(settings: Setting[], repeated: Setting[] = [], stored?: Format["stored"]) {
    this.settings = new Map(settings.map((setting) => [setting.key, setting]));
    this.repeated = repeated;
    this.stored = stored;
    const sorted = [...this.settings.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
    const toText = (some: Setting[]) => some.map(({ key, meaning }) => `${key}=${meaning}`).join("\n");
    this.meaning = toText(sorted.filter(({ isUnstable }) => !isUnstable));
    this.detail = toText(sorted);
  }

  get(key: string): string | undefined {
    return this.settings.get(key)?.meaning;
  }

  describe(): string {
    const stable = [...this.settings.values()].filter(({ isUnstable }) => !isUnstable);
    return [...new Set(stable.map(describeSetting))].join(", ");
  }
}

export const NO_FORMAT = new Format([]);

/** Merges setting by setting. Two writers who chose the same agree, since a format counts nothing. */
export function mergeFormats(formats: Sides<Format>, origins: Sides<Version>, report: Report): Format {
  const { base, theirs, mine } = formats;
  if (theirs.detail === base.detail) return mine;
  const merged: Setting[] = [];
  for (const key of new Set(allSides(formats).flatMap(({ settings }) => [...settings.keys()]))) {
    const settings = mapSides(formats, (format) => format.settings.get(key));
    const chosen = settings[chooseSetting(settings, origins, report)];
    if (chosen) merged.push(chosen);
  }
  return mine.detail === base.detail ? theirs : new Format(merged);
}

function chooseSetting(settings: Sides<Setting | undefined>, origins: Sides<Version>, report: Report): Side {
  const { base, theirs, mine } = mapSides(settings, (setting) => setting?.meaning);
  if (theirs === base) return "mine";
  const present = allSides(settings).filter((setting) => setting !== undefined);
  const isUnstable = present.some((setting) => setting.isUnstable);
  const name = nameOfSetting((present[0] as Setting).key);
  const texts = mapSides(settings, (setting) => (setting ? describeSetting(setting) : `${name} not set`));
  if (!isUnstable) report.edit(name, texts.base, texts.theirs);
  if (mine === base || mine === theirs) return "theirs";
  if (isUnstable && origins.mine.isConverted) return "theirs";
  if (isUnstable && origins.theirs.isConverted) return "mine";
  return report.clash(name, texts);
}

/** The merged format, in the carrier's own words wherever they say the same. */
export function withCarrierXml(carrier: Format, merged: Format, keepsUnstable: boolean): Format {
  if (keepsUnstable ? carrier.meaning === merged.meaning : carrier.detail === merged.detail) return carrier;
  const isKept = ({ key, meaning, isUnstable }: Setting) =>
    merged.get(key) === meaning || (keepsUnstable && isUnstable);
  // A table's width may only have repeated the sum of its columns.
  const stillRepeats = ({ key }: Setting) =>
    key !== "tblPr/tblW" || carrier.get("tblGrid") === merged.get("tblGrid");
  const hasSameStyle = ["pPr/pStyle", "pPr/numPr", "tblPr/tblStyle"].every(
    (key) => carrier.get(key) === merged.get(key),
  );
  return new Format(
    [
      ...[...merged.settings.values()].filter(({ isUnstable }) => !(keepsUnstable && isUnstable)),
      ...[...carrier.settings.values()].filter(isKept),
    ],
    (hasSameStyle ? carrier : merged).repeated.filter(stillRepeats),
  );
}
