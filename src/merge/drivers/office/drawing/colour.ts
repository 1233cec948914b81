import type { XmlElement } from "../xml.ts";

type Channels = [number, number, number];

/** Tints and shades are mixed in linear light. This is the exponent that LibreOffice uses to get there. */
const GAMMA = 2.3;

/** Applies the changes that a colour's children name, such as `a:lumMod`, to `RRGGBB`. */
export function adjustColour(rgb: string, changes: XmlElement[]): string {
  const start = [...Buffer.from(rgb, "hex")].map((channel) => channel / 255) as Channels;
  const channels = changes.reduce(adjust, start).map((channel) => Math.round(channel * 255));
  return Buffer.from(channels).toString("hex").toUpperCase();
}

function adjust(rgb: Channels, { name, attributes }: XmlElement): Channels {
  const amount = Number(attributes.val) / 100_000;
  const inLight = (change: (light: number) => number) =>
    rgb.map((channel) => clamp(change(channel ** GAMMA)) ** (1 / GAMMA)) as Channels;
  if (name === "a:shade") return inLight((light) => light * amount);
  if (name === "a:tint") return inLight((light) => 1 - (1 - light) * amount);

  const [high, low] = [Math.max(...rgb), Math.min(...rgb)];
  let lightness = (high + low) / 2;
  const widest = () => 1 - Math.abs(2 * lightness - 1);
  let saturation = high === low ? 0 : (high - low) / widest();
  if (name === "a:lumMod") lightness = clamp(lightness * amount);
  if (name === "a:lumOff") lightness = clamp(lightness + amount);
  if (name === "a:satMod") saturation = clamp(saturation * amount);
  if (name === "a:satOff") saturation = clamp(saturation + amount);
  // The hue stays, so each channel keeps its place between the highest and the lowest.
  const place = (channel: number) => (high === low ? 0 : (channel - low) / (high - low) - 0.5);
  return rgb.map((channel) => lightness + place(channel) * saturation * widest()) as Channels;
}

function clamp(share: number): number {
  return Math.min(1, Math.max(0, share));
}
