import { canonical, fingerprint } from "../../canonical.ts";
import { settingsIn } from "../read/style-formats.ts";
import type { Version } from "../read/version.ts";

/** These are merged with the text that refers to them, or hold nothing that people set. */
const HANDLED = new RegExp(
  `^(${[
    "officeDocument|styles|numbering|settings|header|footer|footnotes|endnotes|comments.*|(core|custom)-properties",
    "image|hyperlink|chart|chartEx|diagram.*|oleObject|package|aFChunk|control|hdphoto|printerSettings",
    "extended-properties|thumbnail|fontTable|webSettings|stylesWithEffects|people|intelligence",
  ].join("|")})$`,
);
const NAMES: Record<string, string> = {
  theme: "the theme",
  customXml: "the custom XML data",
  glossaryDocument: "the building blocks",
  vbaProject: "the macros",
};

/** The content of each part that differs from the base's, by name. */
export function changedParts(version: Version): Map<string, string> {
  const [before, after] = [otherPartsOf(version.base as Version), otherPartsOf(version)];
  const names = [...new Set([...before.keys(), ...after.keys()])];
  return new Map(
    names.filter((name) => before.get(name) !== after.get(name)).map((name) => [name, after.get(name) ?? ""]),
  );
}

/** What the driver can compare but not merge, by name. Only the carrier's edits of it are kept. */
function otherPartsOf(version: Version): Map<string, string> {
  const { pkg, root, base, isConverted } = version;
  // LibreOffice drops or rewrites them all, and has no way to edit them.
  const parts = isConverted && base ? otherPartsOf(base) : new Map<string, string>();
  for (const { type, target, isExternal } of isConverted
    ? []
    : [...pkg.relationships(""), ...pkg.relationships(pkg.main)]) {
    if (HANDLED.test(type)) continue;
    const name = NAMES[type] ?? `the part ${type}`;
    const content = isExternal ? target : contentOf(version, type, target);
    parts.set(name, [...(parts.get(name)?.split("\n") ?? []), content].sort().join("\n"));
  }
  const defaults = settingsIn(version, undefined).filter(({ isUnstable, meaning }) => meaning && !isUnstable);
  if (!isConverted)
    parts.set(
      "the default formatting",
      defaults
        .map(({ key, meaning }) => key + meaning)
        .sort()
        .join("\n"),
    );
  parts.set(
    "the page colour",
    root.child("w:background")?.attributes["w:color"]?.toUpperCase().replace("FFFFFF", "") ?? "",
  );
  const fonts = pkg.related(pkg.main, "fontTable").flatMap((table) => pkg.related(table, "font"));
  if (!isConverted) parts.set("the embedded fonts", String(fonts.length || ""));
  return parts;
}

function contentOf({ pkg }: Version, type: string, part: string): string {
  const theme = type === "theme" && pkg.has(part) && pkg.xml(part).child("a:themeElements");
  if (theme)
    return ["a:clrScheme", "a:fontScheme"]
      .flatMap((name) => theme.childrenNamed(name))
      .map((scheme) =>
        canonical(scheme, {
          skip: ({ name }) => name === "a:font",
          attribute: (name, value) => (name === "panose" ? undefined : value.toLowerCase()),
        }),
      )
      .join("");
  return fingerprint(pkg, part, {
    attribute: (name, value) => (/rsid|paraId|textId/.test(name) ? undefined : value),
    identify: type === "glossaryDocument" ? () => "" : undefined,
  });
}
