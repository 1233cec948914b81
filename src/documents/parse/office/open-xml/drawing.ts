import { byName, type Dialect, descend, Flow, type Handler, literal, skip } from "../../markup/flow.ts";
import { allText, childAt, childrenOf, type Element, findAll, isTrue } from "../../markup/tree.ts";
import { bulletMarker, SlideCounter } from "../../prose/lists.ts";
import type { Style } from "../../prose/marks.ts";
import { fromSymbolFont } from "../../prose/symbols.ts";
import { writeTable } from "../../prose/table.ts";
import { BULLET, Writer } from "../../prose/writer.ts";
import { chartText } from "./chart.ts";
import { equationText } from "./math.ts";
import { activeXText, writeAlternative, writeEmbedded, writePicture } from "./objects.ts";
import type { Part } from "./part.ts";

export interface DrawingOptions {
  /** Writes a text box in a Word file. */
  textBox?: Handler;
  /** The list styles that a slide's placeholder inherits, the nearest first. */
  inherited?(shape: Element): (Element | undefined)[];
}

/** What a graphic frame may hold: the last word of its `uri`. */
const KNOWN_GRAPHICS =
  /\/(?:picture|table|chart|chartex|diagram|ole|lockedCanvas|wordprocessing\w+|slicer|timeslicer|\w*zoom)$/;

/** DrawingML: the shapes, tables, charts and diagrams of slides, sheets and Word files alike. */
export function drawingDialect(part: Part, options: DrawingOptions = {}): Dialect {
  const { context } = part;
  const inPart = (other: Part) => new Flow(drawingDialect(other));
  const handlers = byName({
    "extLst timing transition style": skip,
    AlternateContent: writeAlternative,
    "sp pic graphicFrame grpSp cxnSp wsp"(shape, flow) {
      const about = childAt(shape, "cNvPr") ?? childAt(childrenOf(shape)[0], "cNvPr");
      // It only stands in for a control or an object, which is read elsewhere.
      if (findAll(about, "compatExt").length > 0) return;
      const shown = flow.with(isTrue(about?.attributes.hidden) ? { hidden: true } : undefined);
      const body = childAt(shape, "txBody");
      if (body) writeBody(body, shown, part, options.inherited?.(shape));
      for (const child of childrenOf(shape)) if (child !== body) shown.visit(child);
    },
    "cNvPr docPr"(about, flow) {
      const { descr = "" } = about.attributes;
      // Word repeats a picture's description.
      if (about.name === "docPr") flow.writePlain(descr && ` ${descr} `);
      else if (!options.textBox) flow.out.append(Writer.of(descr));
      flow.out.link(part.address(childAt(about, "hlinkClick")?.attributes.relation));
    },
    "txBody txPr": (body, flow) => writeBody(body, flow, part),
    p: (paragraph, flow) => writeBody({ ...paragraph, children: [paragraph] }, flow, part),
    br: literal("\n"),
    t: descend,
    oMath: (equation, flow) => flow.writePlain(equationText(equation)),
    txbxContent: options.textBox ?? skip,
    tbl(table, flow) {
      const isCovered = ({ attributes }: Element) => isTrue(attributes.hMerge) || isTrue(attributes.vMerge);
      const rows = childrenOf(table, "tr").map((row) =>
        childrenOf(row, "tc").flatMap((cell) => {
          const { gridSpan, rowSpan } = cell.attributes;
          return isCovered(cell)
            ? []
            : { content: flow.apart(cell), columns: Number(gridSpan), rows: Number(rowSpan) };
        }),
      );
      writeTable(flow.out, rows);
    },
    blip(blip, flow) {
      const vector = findAll(blip, "svgBlip")[0];
      writePicture(part, (vector ?? blip).attributes.embed, flow);
    },
    graphicData(data, flow) {
      const { uri = "" } = data.attributes;
      if (uri.endsWith("/ink")) context.omit("ink");
      else if (uri && !KNOWN_GRAPHICS.test(uri))
        context.omit(`a drawing of the kind ${uri.split("/").at(-1)}`);
      flow.children(data);
    },
    chart({ attributes }, flow) {
      const chart = part.target(attributes.relation);
      if (!chart) return;
      // The workbook behind a chart holds the same numbers.
      for (const data of chart.related("package", "oleObject")) data.file();
      flow.out.aside(chartText(chart.xml(), inPart(chart)));
      for (const shapes of chart.related("chartUserShapes")) flow.out.aside(drawingText(shapes));
    },
    relIds({ attributes }, flow) {
      const diagram = part.target(attributes.dm);
      if (diagram) flow.out.aside(inPart(diagram).apart(childAt(diagram.xml(), "ptLst")).text("Diagram"));
    },
    oleObj(object, flow) {
      if (!writeEmbedded(part, object.attributes.relation, flow)) flow.children(object);
      flow.out.endParagraph();
    },
    control: ({ attributes }, flow) =>
      flow.out.append(Writer.of(activeXText(part.target(attributes.relation)))),
    "videoFile audioFile": ({ attributes }, flow) => flow.out.link(part.address(attributes.link)),
    wavAudioFile: () => context.omit("a video or sound"),
    contentPart: () => context.omit("ink"),
  });
  return {
    element: (element, flow) => (handlers.get(element.name) ?? descend)(element, flow),
    characters: (text, parent, flow) =>
      void (parent.name === "t" && !childrenOf(parent).length && flow.write(text)),
  };
}

export function drawingText(part: Part): string {
  return new Flow(drawingDialect(part)).apart(part.xml()).text();
}

function writeBody(body: Element, flow: Flow, part: Part, inherited: (Element | undefined)[] = []): void {
  const counter = new SlideCounter();
  const listStyles = [childAt(body, "lstStyle"), ...inherited];
  flow.out.endParagraph();
  for (const paragraph of childrenOf(body, "p")) {
    const own = childAt(paragraph, "pPr");
    const depth = Math.min(Math.max(Math.trunc(Number(own?.attributes.lvl)) || 0, 0), 8);
    const levels = [own, ...listStyles.map((styles) => childAt(styles, `lvl${depth + 1}pPr`))];
    const bullet = levels.flatMap((level) => childrenOf(level, "buNone", "buAutoNum", "buChar", "buBlip"))[0];
    if (allText(paragraph).trim()) {
      const { type, startAt = 1, char = "" } = bullet?.attributes ?? {};
      const box = bulletMarker(char, childAt(own, "buFont")?.attributes.typeface).replace(BULLET, "");
      flow.out.startItem(counter.next(depth, type, Number(startAt) || 1) || box);
    }
    writeRuns(paragraph, flow, part);
    flow.out.endItem();
  }
}

function writeRuns(paragraph: Element, flow: Flow, part: Part): void {
  let link: { address?: string; start?: ReturnType<Writer["position"]> } = {};
  const linkTo = (address?: string) => {
    if (address === link.address) return;
    flow.out.link(link.address, link.start);
    link = { address, start: flow.out.position() };
  };
  for (const run of childrenOf(paragraph)) {
    const properties = childAt(run, "rPr");
    linkTo(part.address(childAt(properties, "hlinkClick")?.attributes.relation));
    if (run.name !== "r" && run.name !== "fld") flow.visit(run);
    else if (run.attributes.type !== "slidenum") {
      // Only characters of the private range are shown in the symbol font.
      const symbolFont = childAt(properties, "sym")?.attributes.typeface;
      const text = allText(childAt(run, "t")).replace(/[\uf020-\uf0ff]+/g, (symbols) =>
        fromSymbolFont(symbols, symbolFont),
      );
      flow
        .with({ ...runStyle(properties), ...(text !== allText(childAt(run, "t")) && { font: undefined }) })
        .write(text);
    }
  }
  linkTo(undefined);
}

function runStyle(properties: Element | undefined): Style {
  const { strike = "noStrike", baseline = "" } = properties?.attributes ?? {};
  const offset = Number.parseFloat(baseline);
  return {
    struck: strike !== "noStrike",
    position: offset > 0 ? "raised" : offset < 0 ? "lowered" : "level",
    font: childAt(properties, "latin")?.attributes.typeface,
  };
}
