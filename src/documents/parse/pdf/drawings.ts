import { around, type Box } from "../layout/phrase.ts";
import { type Handle, out, pdfium } from "./pdfium.ts";

const [PATH, IMAGE, SHADING, GROUP] = [2, 3, 4, 5];
const [LINE_TO, CURVE_TO] = [0, 1];
/** In points. */
const MAX_RULE_WIDTH = 3.2;
/** A wider stroke is a bar, such as the ground of a heading. */
const MAX_BORDER_WIDTH = 6.5;
const MAX_SEGMENTS = 5000;

type Matrix = Record<"a" | "b" | "c" | "d" | "e" | "f", number>;

const NO_GROUPS: Matrix[] = [];

export interface Drawn extends Box {
  object: Handle;
  /** Its rank in the order of drawing. */
  order: number;
}

export interface Shape extends Drawn {
  isFilled: boolean;
  isStroked: boolean;
  segments: number;
}

/** What a page draws besides text, on the page as it lies. */
export interface Drawings {
  /** Horizontal and vertical lines. */
  rules: Box[];
  /** All paths that are more than a line. */
  shapes: Shape[];
  pictures: Drawn[];
  gradients: Drawn[];
  /** Every object, text too, in the order of drawing. */
  objects: Handle[];
  /** The stretches of `objects` that are text in one font. */
  fonts: { font: Handle; from: number; to: number }[];
}

export function drawingsOn(page: Handle): Drawings {
  const drawings: Drawings = { rules: [], shapes: [], pictures: [], gradients: [], objects: [], fonts: [] };
  const count: number = pdfium.objectCount(page);
  for (let index = 0; index < count; index++) collect(pdfium.object(page, index), NO_GROUPS, drawings);
  return drawings;
}

/** `groups` has the matrices of the groups around the object, the innermost first. */
function collect(object: Handle, groups: Matrix[], drawings: Drawings): void {
  const order = drawings.objects.push(object) - 1;
  // Only text has a font. Many programs make an object of each letter, so each call counts.
  const font: Handle = pdfium.font(object);
  const last = drawings.fonts[drawings.fonts.length - 1];
  if (!font) collectGraphic(object, order, groups, drawings);
  else if (last?.font === font && last.to === order) last.to++;
  else drawings.fonts.push({ font, from: order, to: order + 1 });
}

function collectGraphic(object: Handle, order: number, groups: Matrix[], drawings: Drawings): void {
  const type: number = pdfium.objectType(object);
  if (type === GROUP) {
    const inner = [matrixOf(object), ...groups];
    const count = pdfium.childCount(object);
    for (let index = 0; index < count; index++) collect(pdfium.child(object, index), inner, drawings);
    return;
  }
  pdfium.objectBounds(object, out.at, out.at + 4, out.at + 8, out.at + 12);
  const { floats } = out;
  const box = boxOf(
    floats[0] as number,
    floats[1] as number,
    floats[2] as number,
    floats[3] as number,
    groups,
  );
  if (type === SHADING) drawings.gradients.push({ ...box, object, order });
  // Some programs draw their lines as pictures.
  else if (isRule(box)) drawings.rules.push(box);
  else if (type === IMAGE) drawings.pictures.push({ ...box, object, order });
  else if (type === PATH) {
    pdfium.pathMode(object, out.at, out.at + 4);
    const isFilled = out.integers[0] !== 0;
    const isStroked = out.integers[1] !== 0;
    const segments: number = pdfium.segmentCount(object);
    const { left, right, top, bottom } = box;
    drawings.shapes.push({ left, right, top, bottom, object, order, isFilled, isStroked, segments });
    if ((isStroked || segments > 6) && segments < MAX_SEGMENTS)
      drawings.rules.push(...rulesIn(object, segments, isStroked, groups));
  }
}

function isRule({ left, right, top, bottom }: Box): boolean {
  const width = right - left;
  const height = bottom - top;
  return Math.min(width, height) <= MAX_RULE_WIDTH && Math.max(width, height) > 1.5 * Math.min(width, height);
}

/** The straight strokes of a path, or its parts that are thin rectangles. */
function rulesIn(path: Handle, segments: number, isStroked: boolean, groups: Matrix[]): Box[] {
  const matrices = [matrixOf(path), ...groups];
  if (isStroked && strokeWidthOf(path, matrices) > MAX_BORDER_WIDTH) return [];
  const parts: Box[][] = [];
  let curves = 0;
  for (let index = 0; index < segments; index++) {
    const segment: Handle = pdfium.segment(path, index);
    const type: number = pdfium.segmentType(segment);
    // Rounded corners take twelve points, and letters more.
    if (type === CURVE_TO && ++curves > (isStroked ? 24 : 0)) return [];
    pdfium.segmentEnd(segment, out.at, out.at + 4);
    const x = out.floats[0] as number;
    const y = out.floats[1] as number;
    const point = boxOf(x, y, x, y, matrices);
    if (type === LINE_TO) parts.at(-1)?.push(point);
    else parts.push([point]);
  }
  const strokes = (points: Box[]) => points.slice(1).map((point, at) => around([point, points[at] ?? point]));
  return (isStroked ? parts.flatMap(strokes) : parts.map(around)).filter(isRule);
}

function strokeWidthOf(path: Handle, matrices: Matrix[]): number {
  pdfium.strokeWidth(path, out.at);
  const scaled = (width: number, { a, b, c, d }: Matrix) => width * Math.sqrt(Math.abs(a * d - b * c));
  return matrices.reduce(scaled, out.floats[0] as number);
}

function matrixOf(object: Handle): Matrix {
  pdfium.objectMatrix(object, out.at);
  const at = (index: number) => out.floats[index] as number;
  return { a: at(0), b: at(1), c: at(2), d: at(3), e: at(4), f: at(5) };
}

/** From two corners in PDF's space, which counts upwards. */
function boxOf(x1: number, y1: number, x2: number, y2: number, matrices: Matrix[]): Box {
  for (const { a, b, c, d, e, f } of matrices) {
    const first = a * x1 + c * y1 + e;
    const second = a * x2 + c * y2 + e;
    y1 = b * x1 + d * y1 + f;
    y2 = b * x2 + d * y2 + f;
    x1 = first;
    x2 = second;
  }
  return {
    left: Math.min(x1, x2),
    right: Math.max(x1, x2),
    top: -Math.max(y1, y2),
    bottom: -Math.min(y1, y2),
  };
}
