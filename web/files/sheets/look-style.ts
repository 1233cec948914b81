import type { CSSProperties } from "react";
import type { Look } from "./sheet.ts";

const INDENT_PX = 10;

/** A white fill only hides the grid's lines, so it follows the app's theme. */
const paintOf = ({ fill }: Look) => (fill === "#FFFFFF" ? undefined : fill);

/** On a fill, a colour stays as it was chosen. On the app's own background, it keeps its hue and stays readable. */
function inkOf(look: Look, color: string | undefined): string | undefined {
  if (paintOf(look)) return color ?? "#000000";
  const [light, dark] = ["min(l, 0.56)", "max(l, 0.95 - l * 0.3)"].map(
    (l) => `oklch(from ${color} ${l} c h)`,
  );
  return color && `light-dark(${light}, ${dark})`;
}

export function fillStyleOf(look: Look): CSSProperties | undefined {
  const fill = look.fill && (paintOf(look) ?? "var(--bg)");
  return fill ? { backgroundColor: fill, borderColor: fill } : undefined;
}

export function textStyleOf(look: Look): CSSProperties {
  const { isBold, isItalic, isUnderlined, isStruck, scale = 1, indent, align, vertical, isNumber } = look;
  const side = align ?? (isNumber ? "end" : undefined);
  return {
    color: inkOf(look, look.color),
    fontWeight: isBold ? 600 : undefined,
    fontStyle: isItalic ? "italic" : undefined,
    fontSize: scale === 1 ? undefined : `${scale}em`,
    textDecoration: [isUnderlined && "underline", isStruck && "line-through"].filter(Boolean).join(" "),
    textAlign: side,
    alignContent: vertical && `safe ${vertical}`,
    whiteSpace: look.wraps ? "pre-wrap" : undefined,
    [side === "end" ? "paddingRight" : "paddingLeft"]: indent && (indent + 0.4) * INDENT_PX,
  };
}

/** A merged cell takes its right and bottom borders from its `last` cell. */
export function borderStyleOf(look: Look, last: Look): CSSProperties | undefined {
  if (!look.borders && !last.borders) return undefined;
  const [borderTop, borderRight, borderBottom, borderLeft] = [look, last, last, look].map(
    ({ borders }, side) => {
      const border = borders?.[side] ?? look.borders?.[side];
      return border && `${border.width}px ${border.line} ${inkOf(look, border.color) ?? ""}`;
    },
  );
  return { borderTop, borderRight, borderBottom, borderLeft };
}
