import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import type { XmlElement } from "../../xml.ts";
import { Format, type Setting, type Settings } from "../format.ts";
import { valOf } from "./elements.ts";
import { levelIn } from "./lists.ts";
import { readFormat, readSettings, repeats } from "./settings.ts";
import { paragraphStyleSettings, runStyleSettings, settingsOf } from "./style-formats.ts";
import type { Version } from "./version.ts";

/** The settings, as `key=meaning`, that LibreOffice makes up in one kind of place, whatever was set there. */
const MADE_UP = {
  text: undefined,
  cell: /^pPr\/widowControl=/,
  comment:
    /^(pPr\/|rPr\/(rStyle|lang|kern|\w+Cs=|sz=24$|rFonts@(eastAsia|cs|\w+=(Liberation Serif|Times New Roman)$)))/,
};
type Place = keyof typeof MADE_UP;

/** What text inherits at one place, from its table, styles and list. Formats that are written alike are read once. */
export class InheritedFormat {
  private readonly version: Version;
  private readonly list: Setting[];
  private readonly inherited: Settings;
  private readonly place: Place;
  private readonly inner = new Map<string, InheritedFormat>();
  private readonly formats = new Map<string, Format>();

  constructor(version: Version, place: Place = "text", inherited: Setting[] = []) {
    this.version = version;
    this.place = place;
    this.list = inherited;
    this.inherited = settingsOf(inherited);
  }

  /** What a table's style gives a cell. `name` tells these settings from any others. */
  inCell(name: string, inherited: () => Setting[]): InheritedFormat {
    return this.within(name, inherited, "cell");
  }

  private within(name: string, inherited: () => Setting[], place = this.place): InheritedFormat {
    return getOrInsert(this.inner, name, () => new InheritedFormat(this.version, place, inherited()));
  }

  /** What a paragraph with these properties, and its runs, inherit. */
  inParagraph(properties: XmlElement | undefined): InheritedFormat {
    const { styles, lists } = this.version;
    const [id, own] = [valOf(properties, "w:pStyle"), properties?.child("w:numPr")];
    return this.within(`paragraph ${id} ${own?.source}`, () => {
      const fromStyle = paragraphStyleSettings(this.version, id, this.list);
      const ofStyle = styles
        .chain(styles.get(id))
        .map((style) => style.child("w:pPr", "w:numPr"))
        .findLast(Boolean);
      const numPr = own ?? ofStyle;
      const level = numPr && lists.level(lists.idIn(numPr), levelIn(numPr));
      const fromList = readSettings(level?.childrenNamed("w:pPr") ?? [], this.version);
      const isOfStyle = ofStyle && numPr && lists.meaningOf(numPr) === lists.meaningOf(ofStyle);
      return isOfStyle ? [...fromList, ...fromStyle] : [...fromStyle, ...fromList];
    });
  }

  /** The level of a heading from 1, or else 0. */
  headingLevel(format: Format): number {
    const level = format.get("pPr/outlineLvl") ?? this.inherited.get("pPr/outlineLvl")?.meaning;
    return level
      ? Number(level) + 1 || 0
      : Number(/^heading (\d)$/.exec(format.get("pPr/pStyle") ?? "")?.[1] ?? 0);
  }

  /** How deep in a list a paragraph is, from 1, or else 0. Styles such as "List Bullet 2" are lists of one level each. */
  listDepth(format: Format): number {
    const list = format.get("pPr/numPr") ?? this.inherited.get("pPr/numPr")?.meaning;
    const byStyle = /^list \w+ (\d)$/.exec(format.get("pPr/pStyle") ?? "")?.[1] ?? 1;
    return list ? Math.max(Number(list["level ".length]), Number(byStyle)) : 0;
  }

  runFormat(properties: XmlElement | undefined): Format {
    const id = valOf(properties, "w:rStyle");
    const context = id
      ? this.within(`run ${id}`, () => [...this.list, ...runStyleSettings(this.version, id)])
      : this;
    return context.format(properties);
  }

  format(properties: XmlElement | undefined): Format {
    const source = properties?.source ?? "";
    const known = this.formats.get(source);
    if (known) return known;
    const read = readFormat(properties ? [properties] : [], this.version, (setting) =>
      repeats(this.inherited, setting),
    );
    const settings = [...read.settings.values()].map((setting) =>
      MADE_UP[this.place]?.test(`${setting.key}=${setting.meaning}`)
        ? { ...setting, isUnstable: true }
        : setting,
    );
    const forgotten = forgottenMargins(read, properties, this.version);
    if (forgotten.length > 0) return new Format([...settings, ...forgotten], read.repeated);
    const format = new Format(settings, read.repeated, read.stored);
    this.formats.set(source, format);
    return format;
  }
}

/** LibreOffice forgets how far from the edge a header or footer would be, where there is none. These are the base's. */
function forgottenMargins(format: Format, properties: XmlElement | undefined, version: Version): Setting[] {
  const section = properties?.name === "w:sectPr" ? properties : properties?.child("w:sectPr");
  if (!section || !version.isConverted || !version.base) return [];
  const path = section === properties ? ["w:sectPr"] : ["w:pPr", "w:sectPr"];
  const old = version.base.sections[version.sections.indexOf(section)] ?? version.base.sections.at(-1);
  return readSettings(old?.childrenNamed("w:pgMar") ?? [], version.base, path).filter(
    ({ key }) => /@(header|footer)$/.test(key) && format.get(key) === "",
  );
}
