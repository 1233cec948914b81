import { canonical } from "../../canonical.ts";
import type { Package } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";

const THEME_ORDER = "lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink".split(
  " ",
);
const DEFAULT_THEME = "FFFFFF 000000 EEECE1 1F497D 4F81BD C0504D 9BBB59 8064A2 4BACC6 F79646 0000FF 800080";
const BASIC = "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF";
const DEFAULT_INDEXED = `${BASIC} ${BASIC} 800000 008000 000080 808000 800080 008080 C0C0C0 808080
  9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF
  00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696
  003366 339966 003300 333300 993300 993366 333399 333333`;
/** Programs round a tint differently, by up to this much in a channel. */
const ROUNDING = 2;
const COLOR = /#[0-9A-F]{6}/g;

/** The colours that a workbook refers to by number. */
export class Palette {
  readonly theme: string[];
  /** The theme's colours and fonts. Undefined without a theme. */
  readonly themeSummary?: string;
  /** The theme's fonts, by the names that drawings use for them. */
  readonly fonts: Record<string, string | undefined>;
  readonly #indexed: string[];

  constructor(pkg: Package, styles: XmlElement) {
    const [part] = pkg.related(pkg.main, "theme");
    const elements = part ? pkg.xml(part).child("a:themeElements") : undefined;
    this.theme = DEFAULT_THEME.split(" ").map((fallback, at) => {
      const color = elements?.child("a:clrScheme", `a:${THEME_ORDER[at]}`)?.children[0]?.attributes;
      return (color?.lastClr ?? color?.val ?? fallback).toUpperCase();
    });
    const fonts = elements?.child("a:fontScheme")?.descendants("a:latin");
    this.themeSummary = fonts && [...this.theme, ...fonts.map((font) => canonical(font))].join(" ");
    this.fonts = { "+mj-lt": fonts?.[0]?.attributes.typeface, "+mn-lt": fonts?.[1]?.attributes.typeface };
    const own = styles.child("colors", "indexedColors")?.children;
    this.#indexed = own?.map(({ attributes }) => attributes.rgb ?? "") ?? DEFAULT_INDEXED.split(/\s+/);
  }

  /** A colour of the theme as `RRGGBB`, by a name such as `accent1` or `tx1`. */
  named(name: string): string | undefined {
    return this.theme[THEME_ORDER.indexOf(name.replace("tx", "dk").replace("bg", "lt"))];
  }

  /** As `#RRGGBB`. Undefined for the automatic colour. */
  resolve(color: XmlElement | undefined): string | undefined {
    const { rgb, theme, indexed, tint } = color?.attributes ?? {};
    const plain = (theme ? this.theme[Number(theme)] : (rgb ?? this.#indexed[Number(indexed)]))?.slice(-6);
    return plain && `#${(Number(tint) ? tinted(plain, Number(tint)) : plain).toUpperCase()}`;
  }
}

/** A tint moves the lightness towards black or white, and keeps hue and saturation. */
function tinted(rgb: string, tint: number): string {
  const channels = channelsOf(rgb).map((channel) => channel / 255);
  const before = (Math.max(...channels) + Math.min(...channels)) / 2;
  const after = tint < 0 ? before * (1 + tint) : before * (1 - tint) + tint;
  const room = (lightness: number) => 1 - Math.abs(2 * lightness - 1);
  const scale = room(before) > 0 ? room(after) / room(before) : 0;
  return Buffer.from(
    channels.map((channel) => Math.round(255 * (after + (channel - before) * scale))),
  ).toString("hex");
}

function channelsOf(rgb: string): number[] {
  return [...Buffer.from(rgb, "hex")];
}

/** Whether two texts are the same but for the rounding of the colours in them. */
export function isSameButForRounding(a: string, b: string): boolean {
  return a === b || (a.replace(COLOR, "#") === b.replace(COLOR, "#") && distanceOf(a, b) <= ROUNDING);
}

/** The largest difference in a channel between the colours in two texts. */
export function distanceOf(a: string, b: string): number {
  const [first = [], second = []] = [a, b].map((text) =>
    channelsOf((text.match(COLOR) ?? []).join("").replaceAll("#", "")),
  );
  return first.reduce((most, channel, at) => Math.max(most, Math.abs(channel - (second[at] as number))), 0);
}

/** Whether one `#RRGGBB` may be a tint or a shade of the other. */
export function isSameHue(a: string, b: string): boolean {
  const [first = [], second = []] = [a, b].map((color) => {
    const channels = channelsOf(color.slice(1));
    const [low, high] = [Math.min(...channels), Math.max(...channels)];
    return channels.map((channel) => (high === low ? 0 : (channel - low) / (high - low)));
  });
  return first.every((share, at) => Math.abs(share - (second[at] as number)) < 0.2);
}
