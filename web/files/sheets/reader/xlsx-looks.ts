import type { XmlElement } from "../../../../src/merge/drivers/office/xml.ts";
import { resolveColor, themeColors } from "../../../../src/model/sheet-colors.ts";
import type { Border, Look } from "../sheet.ts";

type ColorOf = (color: XmlElement | undefined) => string | undefined;

const ALIGNMENTS: Record<string, Look["align"]> = {
  left: "start",
  center: "center",
  right: "end",
  centerContinuous: "start",
};
const VERTICALS: Record<string, Look["vertical"]> = { top: "start", center: "center" };

export const isOff = (value = "") => /^(0|false|none)$/.test(value);
const valueAt = (parent: XmlElement | undefined, name: string) => parent?.child(name)?.attributes.val;

/** The look of each style that a cell can name by its number. */
export function readLooks(styles: XmlElement | undefined, theme: XmlElement | undefined): Look[] {
  const all = (name: string) => styles?.child(name)?.children ?? [];
  const themed = themeColors(
    (name) => theme?.child("themeElements", "clrScheme", name)?.children[0]?.attributes,
  );
  const own = styles
    ?.child("colors", "indexedColors")
    ?.children.map(({ attributes }) => attributes.rgb ?? "");
  const colorOf: ColorOf = (color) => {
    const found = resolveColor(color?.attributes ?? {}, themed, own);
    // It goes into a style, so it must be nothing but a colour.
    return found && /^#[\dA-F]{6}$/.test(found) ? found : undefined;
  };
  const [fonts, fills, borders] = [all("fonts"), all("fills"), all("borders")];
  const usualSize = Number(valueAt(fonts[0], "sz")) || 11;
  return all("cellXfs").map((style) => {
    const { fontId = 0, fillId = 0, borderId = 0 } = style.attributes;
    const { horizontal = "", vertical = "", wrapText, indent } = style?.child("alignment")?.attributes ?? {};
    return {
      ...fontOf(fonts[Number(fontId)], usualSize, colorOf),
      fill: fillOf(fills[Number(fillId)], colorOf),
      borders: bordersOf(borders[Number(borderId)], colorOf),
      align: ALIGNMENTS[horizontal],
      vertical: VERTICALS[vertical],
      wraps: !isOff(wrapText ?? "0"),
      indent: Number(indent) || undefined,
    };
  });
}

function fontOf(font: XmlElement | undefined, usualSize: number, colorOf: ColorOf): Look {
  const has = (name: string) => font?.child(name) && !isOff(valueAt(font, name));
  const color = colorOf(font?.child("color"));
  return {
    isBold: has("b"),
    isItalic: has("i"),
    isUnderlined: has("u"),
    isStruck: has("strike"),
    scale: Math.min(Number(valueAt(font, "sz")) / usualSize || 1, 6),
    color: color === "#000000" ? undefined : color,
  };
}

/** A hatch counts as no fill, and a gradient as its first colour. */
function fillOf(fill: XmlElement | undefined, colorOf: ColorOf): string | undefined {
  const pattern = fill?.child("patternFill");
  const isSolid = pattern?.attributes.patternType === "solid";
  return colorOf(isSolid ? pattern?.child("fgColor") : fill?.child("gradientFill", "stop", "color"));
}

function bordersOf(border: XmlElement | undefined, colorOf: ColorOf): Look["borders"] {
  const sides = ["top", "right", "bottom", "left"].map((name): Border | undefined => {
    const side = border?.child(name);
    const style = side?.attributes.style?.toLowerCase() ?? "none";
    if (style === "none") return undefined;
    const width = /thick|double/.test(style) ? 3 : style.startsWith("medium") ? 2 : 1;
    const line = /dash/.test(style)
      ? "dashed"
      : /dot|hair/.test(style)
        ? "dotted"
        : style === "double"
          ? style
          : "solid";
    return { width, line, color: colorOf(side?.child("color")) };
  });
  return sides.some(Boolean) ? sides : undefined;
}
