import { parseXml, type XmlElement } from "../../xml.ts";
import { Format, type Setting, type Settings } from "../format.ts";
import { readSettings, repeats } from "./settings.ts";
import type { Version } from "./version.ts";

/** What holds where a document's defaults are silent. */
const HYPHENATED = parseXml('<w:pPr><w:suppressAutoHyphens w:val="0"/></w:pPr>');

/** What a paragraph of this style has, in a cell that its table's style gives `inCell`. */
export function paragraphStyleSettings(
  version: Version,
  id: string | undefined,
  inCell: Setting[],
): Setting[] {
  const chain = version.styles.chain(version.styles.get(id, "paragraph"));
  const isDefault = (style: XmlElement) => style === version.styles.get(undefined, "paragraph");
  const general = [undefined, ...chain.filter(isDefault)].flatMap((style) => settingsIn(version, style));
  const given = settingsOf(general);
  const own = [
    ...settingsOf(
      chain.filter((style) => !isDefault(style)).flatMap((style) => settingsIn(version, style)),
    ).values(),
  ];
  // A style that only repeats the default, as LibreOffice's do, does not override the table's.
  return [...general, ...inCell, ...own.filter((setting) => !repeats(given, setting))];
}

export function runStyleSettings(version: Version, id: string | undefined): Setting[] {
  return version.styles.chain(version.styles.get(id)).flatMap((style) => settingsIn(version, style));
}

/** What a style adds to its parent. The document's defaults count as set by each paragraph style that has no parent. */
export function formatOfStyle(version: Version, style: XmlElement): Format {
  const ancestors = version.styles.chain(style).slice(0, -1);
  const isTable = style.attributes["w:type"] === "table";
  const defaults =
    (style.attributes["w:type"] ?? "paragraph") === "paragraph" ? settingsIn(version, undefined) : [];
  const inherited = settingsOf(
    ancestors.length > 0 ? [...defaults, ...ancestors.flatMap((one) => settingsIn(version, one))] : [],
  );
  const own = settingsOf([
    ...(ancestors.length > 0 ? [] : defaults),
    ...readSettings(style.children, version),
  ]);
  return new Format(
    [...own.values()]
      .filter((setting) => !repeats(inherited, setting))
      // LibreOffice cannot edit the styles of tables.
      .map((setting) => (isTable ? { ...setting, isUnstable: true } : setting)),
  );
}

/** The settings in a style, in one of its conditional parts, or by default in the whole document. */
export function settingsIn(version: Version, holder: XmlElement | undefined): Setting[] {
  return version.once("settings", holder ?? version, () => {
    const elements = holder
      ? holder.children.filter(({ name }) => /^w:(p|r|tbl|tc)Pr$/.test(name))
      : [
          HYPHENATED,
          ...(version.styles.root?.child("w:docDefaults")?.children.flatMap(({ children }) => children) ??
            []),
        ];
    return readSettings(elements, version);
  });
}

/** Of two with one key, the later holds. */
export function settingsOf(settings: Setting[]): Settings {
  return new Map(settings.map((setting) => [setting.key, setting]));
}
