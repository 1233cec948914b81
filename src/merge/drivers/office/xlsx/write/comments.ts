import { NAMESPACES } from "../../namespaces.ts";
import { escapeText, writeElement } from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import { areasIn } from "../formula.ts";
import type { MergedSheet, PlannedItem } from "../merge/workbook.ts";
import { isNoteShape, LEGACY_SHAPE, legacyDrawingOf } from "../read/extras.ts";
import { cornerOf } from "../read/items.ts";
import { newPart, writePart } from "./parts.ts";
import type { Target } from "./target.ts";

const PREFIXES = `xmlns:v="${NAMESPACES.v}" xmlns:o="${NAMESPACES.o}" xmlns:x="urn:schemas-microsoft-com:office:excel"`;
const SHAPE_TYPE = `<v:shapetype ${PREFIXES} id="_x0000_t202" coordsize="21600,21600" o:spt="202" path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/><v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>`;
const USUAL_STYLE = "position:absolute;width:108pt;height:60pt;visibility:hidden";

/** Writes a sheet's comments, and the boxes that Excel shows them in. Returns the element that refers to the boxes. */
export function writeComments(
  target: Target,
  sheet: MergedSheet,
  sheetPart: string,
  root: XmlElement,
): string {
  const { pkg, comparison } = target;
  const comments = sheet.items.filter(({ item }) => item.kind === "comment");
  const stored = legacyDrawingOf(pkg, sheetPart, root);
  // The same drawing also holds buttons and other controls.
  const rest = stored?.text.replace(LEGACY_SHAPE, (shape) => (isNoteShape(shape) ? "" : shape));
  if (comments.length === 0) pkg.unrelate(sheetPart, ({ type }) => type === "comments");
  if (comments.length === 0 && !rest?.includes("ObjectType")) return "";

  if (comments.length > 0) {
    const authorOf = ({ item: { element } }: PlannedItem) =>
      element?.parent?.parent?.child("authors")?.children[Number(element.attributes.authorId)]?.text ?? "";
    const authors = [...new Set(comments.map(authorOf))];
    const part = pkg.related(sheetPart, "comments")[0] ?? newPart(pkg, sheetPart, "comments");
    const list = comments.map((planned) => {
      const text = planned.item.element?.child("text")?.source ?? "<text/>";
      const attributes = { ref: planned.range, authorId: String(authors.indexOf(authorOf(planned))) };
      return writeElement(
        "comment",
        attributes,
        target.styles.portable(text, comparison.books[planned.side].styles),
      );
    });
    const names = authors.map((author) => `<author>${escapeText(author)}</author>`);
    pkg.set(
      part,
      writePart(
        "comments",
        `<authors>${names.join("")}</authors><commentList>${list.join("")}</commentList>`,
      ),
    );
  }

  const styles = new Map(
    [...new Set(comments.map(({ side }) => side))].flatMap((side) => {
      const own = sheet.match.versions[side];
      const shapes =
        own && legacyDrawingOf(comparison.books[side].pkg, own.part, own.root)?.text.match(LEGACY_SHAPE);
      return (shapes ?? []).map((shape) => {
        const place = ["Row", "Column"].map((name) => new RegExp(`:${name}>\\s*(\\d+)`).exec(shape)?.[1]);
        return [`${side} ${place}`, /\sstyle=(["'])([^"'<]*)\1/.exec(shape)?.[2]] as const;
      });
    }),
  );
  const firstId = [...(rest ?? "").matchAll(/_x0000_s(\d+)/g)].reduce(
    (next, [, id]) => Math.max(next, Number(id) + 1),
    1025,
  );
  const boxes = comments.map(({ side, item, range }, at) =>
    writeBox(firstId + at, cornerOf(areasIn(range)), styles.get(`${side} ${cornerOf(areasIn(item.range))}`)),
  );
  const xml = rest?.includes("</xml>") ? rest : `<xml ${PREFIXES}></xml>`;
  const added = (xml.includes('"_x0000_t202"') ? "" : SHAPE_TYPE) + boxes.join("");
  const part = stored?.part ?? newPart(pkg, sheetPart, "vmlDrawing");
  pkg.set(
    part,
    Buffer.from(
      xml.replace("</xml>", () => `${added}</xml>`),
      "latin1",
    ),
  );
  return writeElement("legacyDrawing", { "r:id": pkg.relate(sheetPart, "vmlDrawing", part) });
}

function writeBox(id: number, [row, column]: [number, number], style = USUAL_STYLE): string {
  const shown = /visibility:\s*visible/.test(style) ? "<x:Visible/>" : "";
  const data = `<x:MoveWithCells/><x:SizeWithCells/><x:AutoFill>False</x:AutoFill><x:Row>${row}</x:Row><x:Column>${column}</x:Column>${shown}`;
  return `<v:shape ${PREFIXES} id="_x0000_s${id}" type="#_x0000_t202" style="${style}" fillcolor="#ffffe1" o:insetmode="auto"><v:fill color2="#ffffe1"/><v:shadow on="t" color="black" obscured="t"/><v:textbox/><x:ClientData ObjectType="Note">${data}</x:ClientData></v:shape>`;
}
