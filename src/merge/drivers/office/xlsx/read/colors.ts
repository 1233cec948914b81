import { channelsOf, resolveColor, THEME_ORDER, themeColors } from "../../../../../model/sheet-colors.ts";
import { canonical } from "../../canonical.ts";
import type { Package } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";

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
  readonly #indexed?: string[];

  constructor(pkg: Package, styles: XmlElement) {
    const [part] = pkg.related(pkg.main, "theme");
    const elements = part ? pkg.xml(part).child("a:themeElements") : undefined;
    this.theme = themeColors((name) => elements?.child("a:clrScheme", `a:${name}`)?.children[0]?.attributes);
    const fonts = elements?.child("a:fontScheme")?.descendants("a:latin");
    this.themeSummary = fonts && [...this.theme, ...fonts.map((font) => canonical(font))].join(" ");
    this.fonts = { "+mj-lt": fonts?.[0]?.attributes.typeface, "+mn-lt": fonts?.[1]?.attributes.typeface };
    const own = styles.child("colors", "indexedColors")?.children;
    this.#indexed = own?.map(({ attributes }) => attributes.rgb ?? "");
  }

  /** A colour of the theme as `RRGGBB`, by a name such as `accent1` or `tx1`. */
  named(name: string): string | undefined {
    return this.theme[THEME_ORDER.indexOf(name.replace("tx", "dk").replace("bg", "lt"))];
  }

  /** As `#RRGGBB`. Undefined for the automatic colour. */
  resolve(color: XmlElement | undefined): string | undefined {
    return resolveColor(color?.attributes ?? {}, this.theme, this.#indexed);
  }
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
