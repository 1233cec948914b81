/**
 * How something appears, with all that it inherits resolved, so that it can be compared across programs.
 * Undefined stands for what is unknown, and matches anything. Numbers are measures, which programs round.
 * A colour is `#RRGGBB`, or `~RRGGBB …` for some shade of one of these.
 */
export type Look = Record<string, string | number | boolean | undefined>;

/** In English Metric Units, of which LibreOffice loses 360 at each save. This is a tenth of a millimetre. */
const ROUNDING = 3600;
/** Measures in points or in percent, and by how much programs round each. */
const TOLERANCES: Record<string, number> = {
  size: 0.3,
  thickness: 0.1,
  spacing: 1,
  before: 0.5,
  after: 0.5,
  cut: 0.6,
};
const HUE_DEGREES = 12;
const GREY_SPREAD = 6;
const COLOUR = /^[#~][0-9A-F]{6}( [0-9A-F]{6})*$/;

export function looksAlike(a: Look, b: Look): boolean {
  return Object.entries(a).every(([name, value]) => {
    const other = b[name];
    if (value === other || value === undefined || other === undefined) return true;
    const noun = name.slice(name.lastIndexOf(" ") + 1);
    if (typeof value === "number" && typeof other === "number")
      return Math.abs(value - other) <= (TOLERANCES[noun] ?? ROUNDING);
    return noun === "colour" && areShades(String(value), String(other));
  });
}

function areShades(a: string, b: string): boolean {
  if (!COLOUR.test(a) || !COLOUR.test(b) || (a[0] === "#" && b[0] === "#")) return false;
  const hues = (colours: string) => colours.slice(1).split(" ").map(hueOf);
  return hues(a).some((x) =>
    hues(b).some((y) => {
      const spread = Math.min(x.spread, y.spread);
      if (spread <= GREY_SPREAD) return Math.max(x.spread, y.spread) <= GREY_SPREAD;
      // The paler a colour, the less its hue is known.
      return Math.abs(((x.degrees - y.degrees + 540) % 360) - 180) <= HUE_DEGREES + 120 / spread;
    }),
  );
}

function hueOf(rgb: string): { degrees: number; spread: number } {
  const [red = 0, green = 0, blue = 0] = Buffer.from(rgb, "hex");
  const degrees = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
  return { degrees, spread: Math.max(red, green, blue) - Math.min(red, green, blue) };
}

/** Such as `bold, size 24, colour #FF0000`. */
export function describeLook(look: Look): string {
  return Object.entries(look)
    .filter(([, value]) => value && !String(value).startsWith("~"))
    .map(([name, value]) => (value === true ? name : `${name} ${value}`))
    .join(", ");
}

export function inCentimetres(...lengths: number[]): string {
  return `${lengths.map((length) => Number((length / 360_000).toFixed(2))).join(" × ")} cm`;
}

export function isOn(value: string | undefined): boolean {
  return value === "1" || value === "true";
}
