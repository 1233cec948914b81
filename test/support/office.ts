import { utils, write } from "@e965/xlsx";
import { makeZip, relations } from "./documents.ts";

const SCHEMAS = "http://schemas.openxmlformats.org";
const TYPES = "application/vnd.openxmlformats-officedocument";

const contentTypes = (parts: Record<string, string>) =>
  `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${Object.entries(
    parts,
  )
    .map(([name, type]) => `<Override PartName="/${name}" ContentType="${TYPES}.${type}+xml"/>`)
    .join("")}</Types>`;

export function makeWorkbook(sheets: Record<string, unknown[][]>): Buffer {
  const book = utils.book_new();
  for (const [name, rows] of Object.entries(sheets))
    utils.book_append_sheet(book, utils.aoa_to_sheet(rows), name);
  return write(book, { type: "buffer", bookType: "xlsx", compression: true });
}

/** One paragraph on each page. */
export function makeWord(pages: string[]): Buffer {
  const body = pages.map(
    (text, index) =>
      `<w:p>${index > 0 ? "<w:pPr><w:pageBreakBefore/></w:pPr>" : ""}<w:r><w:t>${text}</w:t></w:r></w:p>`,
  );
  return makeZip({
    "[Content_Types].xml": contentTypes({ "word/document.xml": "wordprocessingml.document.main" }),
    "_rels/.rels": relations(["officeDocument", "word/document.xml"]),
    "word/document.xml": `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:body>${body.join("")}</w:body></w:document>`,
  });
}

/** One text box on each slide. `keys` tell which slide is which in another version. */
export function makeDeck(slides: string[], keys = [...slides.keys()]): Buffer {
  const spaces = `xmlns:p="${SCHEMAS}/presentationml/2006/main" xmlns:a="${SCHEMAS}/drawingml/2006/main" xmlns:r="${SCHEMAS}/officeDocument/2006/relationships"`;
  const names = slides.map((_, index) => `slides/slide${index + 1}.xml`);
  const ids = slides.map((_, index) => `<p:sldId id="${256 + (keys[index] as number)}" r:id="r${index}"/>`);
  const slide = (text: string) =>
    `<p:sld ${spaces}><p:cSld><p:spTree><p:sp><p:nvSpPr><p:cNvPr id="2" name="Text"/><p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr><a:xfrm><a:off x="500000" y="500000"/><a:ext cx="8000000" cy="2000000"/></a:xfrm></p:spPr><p:txBody><a:bodyPr/><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>`;
  return makeZip({
    "[Content_Types].xml": contentTypes({
      "ppt/presentation.xml": "presentationml.presentation.main",
      ...Object.fromEntries(names.map((name) => [`ppt/${name}`, "presentationml.slide"])),
    }),
    "_rels/.rels": relations(["officeDocument", "ppt/presentation.xml"]),
    "ppt/presentation.xml": `<p:presentation ${spaces}><p:sldIdLst>${ids.join("")}</p:sldIdLst><p:sldSz cx="9144000" cy="5143500"/></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relations(...names.map((name): [string, string] => ["slide", name])),
    ...Object.fromEntries(names.map((name, index) => [`ppt/${name}`, slide(slides[index] as string)])),
  });
}
