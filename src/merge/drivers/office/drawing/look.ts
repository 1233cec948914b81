/**
 * How something appears, with all that it inherits resolved, so that it can be compared across programs.
 * Undefined stands for what is unknown, and matches anything. Numbers are measures, which programs round.
 * A colour is `#RRGGBB`, or `~RRGGBB` if it was worked out and so may be rounded. A list stands for any of its values.
 */
export type Look = Record<string, Value | Value[]>;
type Value = string | number | boolean | undefined;

/** In English Metric Units, of which LibreOffice loses 360 at each save. This is a tenth of a millimetre. */
const ROUNDING = 3600;
/** Measures in points, degrees or percent, and by how much programs round each. */
const TOLERANCES: Record<string, number> = {
  size: 0.3,
  thickness: 0.1,
  spacing: 1,
  before: 0.5,
  after: 0.5,
  cut: 0.6,
  angle: 1,
  stop: 1,
  centre: 1,
  transparency: 1,
  share: 0.5,
  tracking: 0.1,
  percent: 1,
};
const CHANNEL_ROUNDING = 4;
const COLOUR = /^[#~][0-9A-F]{6}$/;

export function looksAlike(a: Look, b: Look): boolean {
  return Object.entries(a).every(([name, values]) => {
    if (values === b[name]) return true;
    const noun = name.slice(name.lastIndexOf(" ") + 1);
    return [values].flat().some((value) => [b[name]].flat().some((other) => isAlike(noun, value, other)));
  });
}

function isAlike(noun: string, a: Value, b: Value): boolean {
  if (a === b || a === undefined || b === undefined) return true;
  if (typeof a === "number" && typeof b === "number")
    return Math.abs(a - b) <= (TOLERANCES[noun] ?? ROUNDING);
  return noun === "colour" && isRounded(String(a), String(b));
}

function isRounded(a: string, b: string): boolean {
  if (!COLOUR.test(a) || !COLOUR.test(b) || (a[0] === "#" && b[0] === "#")) return false;
  const other = Buffer.from(b.slice(1), "hex");
  return Buffer.from(a.slice(1), "hex").every(
    (channel, at) => Math.abs(channel - (other[at] ?? 0)) <= CHANNEL_ROUNDING,
  );
}

/** For the look of a part within the look of the whole. */
export function prefixed(prefix: string, look: Look): Look {
  return Object.fromEntries(Object.entries(look).map(([name, value]) => [`${prefix} ${name}`, value]));
}

/** A look that each of these is alike to. */
export function oneOf(looks: Look[]): Look {
  const names = new Set(looks.flatMap(Object.keys));
  const valuesOf = (name: string) => looks.flatMap((look) => (name in look ? look[name] : []));
  return Object.fromEntries([...names].map((name) => [name, [...new Set(valuesOf(name))]]));
}

/** Such as `bold, size 24, colour #FF0000`. */
export function describeLook(look: Look): string {
  return Object.entries(look)
    .map(([name, values]) => [name, Array.isArray(values) ? values.length === 1 && values[0] : values])
    .filter(([, value]) => value)
    .map(([name, value]) => (value === true ? name : `${name} ${String(value).replace(/^~/, "#")}`))
    .join(", ");
}

export function inCentimetres(...lengths: number[]): string {
  return `${lengths.map((length) => Number((length / 360_000).toFixed(2))).join(" × ")} cm`;
}

export function isOn(value: string | undefined): boolean {
  return value === "1" || value === "true";
}
