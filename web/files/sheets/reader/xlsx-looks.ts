import {
  childAt,
  childrenOf,
  type Element,
  isTrue,
  valueAt,
} from "../../../../src/documents/parse/markup/tree.ts";
import { resolveColor, themeColors } from "../../../../src/model/sheet-colors.ts";
import type { Border, Look } from "../sheet.ts";

type ColorOf = (color: Element | undefined) => string | undefined;

const ALIGNMENTS: Record<string, Look["align"]> = {
  left: "start",
  center: "center",
  right: "end",
  centerContinuous: "start",
};
const VERTICALS: Record<string, Look["vertical"]> = { top: "start", center: "center" };

/** The look of each style that a cell can name by its number. */
export function readLooks(styles: Element | undefined, theme: Element | undefined): Look[] {
  const all = (name: string) => childrenOf(childAt(styles, name));
  const themed = themeColors(
    (name) => childrenOf(childAt(theme, "themeElements", "clrScheme", name))[0]?.attributes,
  );
  const own = childrenOf(childAt(styles, "colors", "indexedColors")).map(
    ({ attributes }) => attributes.rgb ?? "",
  );
  const colorOf: ColorOf = (color) => {
    const found = resolveColor(color?.attributes ?? {}, themed, own.length > 0 ? own : undefined);
    // It goes into a style, so it must be nothing but a colour.
    return found && /^#[\dA-F]{6}$/.test(found) ? found : undefined;
  };
  const [fonts, fills, borders] = [all("fonts"), all("fills"), all("borders")];
  const usualSize = Number(valueAt(fonts[0], "sz")) || 11;
  return all("cellXfs").map((style) => {
    const { fontId = 0, fillId = 0, borderId = 0 } = style.attributes;
    const {
      horizontal = "",
      vertical = "",
      wrapText,
      indent,
    } = childAt(style, "alignment")?.attributes ?? {};
    return {
      ...fontOf(fonts[Number(fontId)], usualSize, colorOf),
      fill: fillOf(fills[Number(fillId)], colorOf),
      borders: bordersOf(borders[Number(borderId)], colorOf),
      align: ALIGNMENTS[horizontal],
      vertical: VERTICALS[vertical],
      wraps: isTrue(wrapText),
      indent: Number(indent) || undefined,
    };
  });
}

function fontOf(font: Element | undefined, usualSize: number, colorOf: ColorOf): Look {
  const has = (name: string) => childAt(font, name) && !/^(0|false|none)$/.test(valueAt(font, name) ?? "");
  const color = colorOf(childAt(font, "color"));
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
function fillOf(fill: Element | undefined, colorOf: ColorOf): string | undefined {
  const pattern = childAt(fill, "patternFill");
  const isSolid = pattern?.attributes.patternType === "solid";
  return colorOf(isSolid ? childAt(pattern, "fgColor") : childAt(fill, "gradientFill", "stop", "color"));
}

function bordersOf(border: Element | undefined, colorOf: ColorOf): Look["borders"] {
  const sides = ["top", "right", "bottom", "left"].map((name): Border | undefined => {
    const side = childAt(border, name);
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
    return { width, line, color: colorOf(childAt(side, "color")) };
  });
  return sides.some(Boolean) ? sides : undefined;
}
