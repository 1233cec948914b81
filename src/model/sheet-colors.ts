// The colours that a workbook refers to by number. All are `RRGGBB`.

export const THEME_ORDER =
  "lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink".split(" ");
const DEFAULT_THEME = "FFFFFF 000000 EEECE1 1F497D 4F81BD C0504D 9BBB59 8064A2 4BACC6 F79646 0000FF 800080";
const BASIC = "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF";
const DEFAULT_INDEXED = `${BASIC} ${BASIC} 800000 008000 000080 808000 800080 008080 C0C0C0 808080
  9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF
  00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696
  003366 339966 003300 333300 993300 993366 333399 333333`.split(/\s+/);

type Attributes = Record<string, string | undefined>;

/** `definitionOf` gives the attributes of the theme's colour of a name, if it has one. */
export function themeColors(definitionOf: (name: string) => Attributes | undefined): string[] {
  return DEFAULT_THEME.split(" ").map((fallback, at) => {
    const color = definitionOf(THEME_ORDER[at] as string);
    return (color?.lastClr ?? color?.val ?? fallback).toUpperCase();
  });
}

/** The colour that an element's attributes name, as `#RRGGBB`. Undefined for the automatic one. */
export function resolveColor(
  { rgb, theme, indexed, tint }: Attributes,
  themed: string[],
  numbered = DEFAULT_INDEXED,
): string | undefined {
  const plain = (theme ? themed[Number(theme)] : (rgb ?? numbered[Number(indexed)]))?.slice(-6);
  return plain && `#${(Number(tint) ? tinted(plain, Number(tint)) : plain).toUpperCase()}`;
}

/** A tint moves the lightness towards black or white, and keeps hue and saturation. */
function tinted(rgb: string, tint: number): string {
  const channels = channelsOf(rgb).map((channel) => channel / 255);
  const before = (Math.max(...channels) + Math.min(...channels)) / 2;
  const after = tint < 0 ? before * (1 + tint) : before * (1 - tint) + tint;
  const room = (lightness: number) => 1 - Math.abs(2 * lightness - 1);
  const scale = room(before) > 0 ? room(after) / room(before) : 0;
  return channels
    .map((channel) =>
      (Math.round(255 * (after + (channel - before) * scale)) & 255).toString(16).padStart(2, "0"),
    )
    .join("");
}

export function channelsOf(rgb: string): number[] {
  return (rgb.match(/[\da-f]{2}/gi) ?? []).map((pair) => Number.parseInt(pair, 16));
}
