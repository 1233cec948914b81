import { writeElement } from "../write-xml.ts";
import type { XmlElement } from "../xml.ts";
import { type Look, prefixed } from "./look.ts";
import { colourIn, fillIn, type Theme } from "./theme.ts";

export const EMU_PER_POINT = 12_700;
const PER_DEGREE = 60_000;
const HANDLES = ["adj", "adj1", "adj2", "adj3", "adj4", "adj5", "adj6", "adj7", "adj8"];
/** Where the handles of the preset shapes start. LibreOffice writes these down, and a dragged handle has another value. */
const HANDLE_DEFAULTS = (
  "-1142319 -46667 -38333 -20833 -16667 -8333 0 1763 3526 4653 5880 6250 8333 10000 11760 12500 15000 " +
  "16667 18515 18750 19098 22500 23520 25000 28868 29289 33333 34601 37500 42533 43750 48123 50000 " +
  "62500 64977 75000 100000 102572 105146 105210 110557 112500 112963 115470 1142319 2700000 6600000 " +
  "10800000 11942319 16200000 20457681"
).split(" ");

/** `given` is the colour that a style of the theme is used with. */
export function fillLook(fill: XmlElement | undefined, theme: Theme, given?: string): Look {
  if (!fill || fill.name === "a:noFill") return { colour: "none" };
  if (fill.name === "a:grpFill") return {};
  if (fill.name === "a:blipFill")
    return { colour: "picture", image: theme.image(fill), tiled: !!fill.child("a:tile") };
  if (fill.name === "a:gradFill") return gradientLook(fill, theme, given);
  if (fill.name !== "a:pattFill") return colourLook(fill, theme, given);
  return {
    colour: `pattern ${fill.attributes.prst}`,
    "front colour": theme.colour(fill.child("a:fgClr"), given),
    "back colour": theme.colour(fill.child("a:bgClr"), given),
  };
}

function colourLook(holder: XmlElement | undefined, theme: Theme, given?: string): Look {
  return { colour: theme.colour(holder, given), transparency: transparencyOf(holder) };
}

/** In percent, of the first colour in an element. */
export function transparencyOf(holder: XmlElement | undefined): number {
  return 100 - Number(colourIn(holder)?.child("a:alpha")?.attributes.val ?? 100_000) / 1000;
}

/** LibreOffice may turn a gradient round and reverse its stops, which looks the same. */
function gradientLook(fill: XmlElement, theme: Theme, given?: string): Look {
  const path = fill.child("a:path");
  const angle = Math.round(Number(fill.child("a:lin")?.attributes.ang ?? 0) / PER_DEGREE) % 360;
  const stops = (fill.child("a:gsLst")?.children ?? [])
    .map((stop) => ({ ...colourLook(stop, theme, given), stop: Number(stop.attributes.pos) / 1000 }))
    .sort((a, b) => a.stop - b.stop);
  const turned = angle < 180 ? stops : stops.map((each) => ({ ...each, stop: 100 - each.stop })).reverse();
  const { l = 0, t = 0 } = path?.child("a:fillToRect")?.attributes ?? {};
  return Object.assign(
    { colour: `${path ? "radial" : "linear"} gradient of ${stops.length}`, angle: angle % 180 },
    { "across centre": Number(l) / 1000, "down centre": Number(t) / 1000 },
    ...turned.map((stop, at) => prefixed(String(at + 1), stop)),
  );
}

/** An earlier one of `lines` overrides a later. */
export function lineLook(lines: (XmlElement | undefined)[], theme: Theme, given?: string): Look {
  const first = <T>(read: (line: XmlElement) => T) => lines.map((line) => line && read(line)).find(Boolean);
  const fill = fillLook(first(fillIn), theme, given);
  if (fill.colour === "none") return fill;
  const end = (name: string) => {
    const { type = "none", w = "med", len = "med" } = first((line) => line.child(name))?.attributes ?? {};
    return type === "none" ? "" : `${type}, ${w} by ${len}`;
  };
  const join = first((line) => line.children.find(({ name }) => /^a:(round|bevel|miter)$/.test(name)));
  const dash = first((line) => line.child("a:prstDash") ?? line.child("a:custDash"));
  const width = first(({ attributes }) => attributes.w);
  return {
    ...fill,
    thickness: width && Number(width) / EMU_PER_POINT,
    dashed: !!dash && dash.attributes.val !== "solid",
    dash: dash?.attributes.val,
    ends: first(({ attributes }) => attributes.cap)?.replace("flat", "") ?? "",
    // Programs disagree on the corners of a line that names none.
    corners: join?.name.slice(2) ?? ["round", "miter"],
    "arrow at the start": end("a:headEnd"),
    "arrow at the end": end("a:tailEnd"),
  };
}

export function effectsLook(effects: XmlElement | undefined, theme: Theme, given?: string): Look {
  const [shadow, glow, edge] = ["a:outerShdw", "a:glow", "a:softEdge"].map((name) => effects?.child(name));
  const [distance = 0, direction = 0, blur] = ["dist", "dir", "blurRad"].map((name) =>
    Number(shadow?.attributes[name] ?? 0),
  );
  const radians = (direction / PER_DEGREE) * (Math.PI / 180);
  const [x, y] = [Math.cos(radians), Math.sin(radians)].map((share) => Math.round(share * distance));
  return {
    shadow: !!shadow,
    ...(shadow && prefixed("shadow", { ...colourLook(shadow, theme, given), x, y, blur })),
    glow: Number(glow?.attributes.rad ?? 0),
    "glow colour": theme.colour(glow, given),
    "soft edge": Number(edge?.attributes.rad ?? 0),
  };
}

export function outlineLook(geometry: XmlElement | undefined): Look {
  if (geometry?.name === "a:custGeom") {
    const points = geometry.descendants("a:path").flatMap((path) => {
      const [width, height] = [path.attributes.w, path.attributes.h].map(Number);
      return path
        .descendants("a:pt")
        .flatMap(({ attributes: { x, y } }) => [
          (100 * Number(x)) / (width || 1) || 0,
          (100 * Number(y)) / (height || 1) || 0,
        ]);
    });
    return {
      points: String(points.length),
      ...Object.fromEntries(points.map((share, at) => [`${at} share`, share])),
    };
  }
  const set = new Map(
    geometry?.child("a:avLst")?.children.map(({ attributes }) => [attributes.name, attributes.fmla]),
  );
  return {
    shape: geometry?.attributes.prst?.replace("straightConnector1", "line") ?? "rect",
    ...Object.fromEntries(
      HANDLES.map((name) => [name, set.get(name)?.slice("val ".length) ?? HANDLE_DEFAULTS]),
    ),
  };
}

/** Changes to the colours of the picture in an `a:blip`. */
export function imageLook(blip: XmlElement | undefined): Look {
  const { bright = 0, contrast = 0 } = blip?.child("a:lum")?.attributes ?? {};
  return {
    grey: !!blip?.child("a:grayscl"),
    "black and white": !!blip?.child("a:biLevel"),
    "brightness percent": Number(bright) / 1000,
    "contrast percent": Number(contrast) / 1000,
    transparency: 100 - Number(blip?.child("a:alphaModFix")?.attributes.amt ?? 100_000) / 1000,
  };
}

/** What a shape's `own` fill, line or effects and its reference to the theme come to, as XML that needs no theme style. */
export function withThemeStyle(
  own: XmlElement | undefined,
  reference: XmlElement | undefined,
  theme: Theme,
): string {
  const style = theme.themeStyle(reference);
  const themed = style?.name === "a:effectStyle" ? style.child("a:effectLst") : style;
  const rgb = theme.colour(reference)?.slice(1);
  if (!themed || !rgb || (own && own.name !== "a:ln")) return own?.source ?? "";
  const content = own && (fillIn(own) ? "" : (fillIn(themed)?.source ?? "")) + own.content;
  const xml = own
    ? writeElement(own.name, { ...themed.attributes, ...own.attributes }, content)
    : themed.source;
  return xml.replace(/<a:schemeClr val="phClr"\s*(?:\/>|>(.*?)<\/a:schemeClr>)/gs, (_, changes = "") =>
    writeElement("a:srgbClr", { val: rgb }, changes),
  );
}

/** The fill that a reference such as `a:fillRef` takes from the theme. */
export function themeFillLook(reference: XmlElement | undefined, theme: Theme): Look {
  return fillLook(theme.themeStyle(reference), theme, theme.colour(reference));
}
