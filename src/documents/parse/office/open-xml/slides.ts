import { Flow } from "../../markup/flow.ts";
import { childAt, childrenOf, type Element, findAll, indexBy, textOf } from "../../markup/tree.ts";
import type { Reading } from "../../reading.ts";
import { joinLines, labelled, signed } from "../../text.ts";
import { HIDDEN_SLIDE, MasterTexts } from "../masters.ts";
import { drawingDialect } from "./drawing.ts";
import type { Part } from "./part.ts";

/** Those of comments, by id. */
type Authors = Map<string | undefined, Element>;

export function readSlides(main: Part, presentation: Element): Reading {
  const slides = childrenOf(childAt(presentation, "sldIdLst")).map(({ attributes }) =>
    main.target(attributes.relation),
  );
  const masters = new MasterTexts();
  const authors = indexBy(
    main.related("authors", "commentAuthors").flatMap((part) => childrenOf(part.xml())),
    "id",
  );
  const parts = slides.map((slide) => (slide?.exists ? slideText(slide, masters, authors) : ""));
  const gaps = slides.flatMap((slide, index) => (slide?.exists ? [] : [`Slide ${index + 1} is missing.`]));
  // A template may have no slide for its masters' text to stand on.
  if (slides.length === 0) {
    const designs = main
      .related("slideMaster")
      .flatMap((master) => [master, ...master.related("slideLayout")]);
    return { parts: [joinLines(designs.map((design) => masterText(design, masters, "")))] };
  }
  return { unit: "slide", parts, gaps };
}

function slideText(slide: Part, masters: MasterTexts, authors: Authors): string {
  const root = slide.xml();
  const [layout] = slide.related("slideLayout");
  const [master] = layout?.related("slideMaster") ?? [];
  const inherited = (shape: Element) => listStylesOf(shape, layout?.sharedXml(), master?.sharedXml());
  const own = new Flow(drawingDialect(slide, { inherited }))
    .apart(root && { ...root, children: [root] })
    .text();
  const showsBehind = (element?: Element) => !isOff(element?.attributes.showMasterSp);
  const behind = showsBehind(root) ? [layout, showsBehind(layout?.sharedXml()) ? master : undefined] : [];
  const notes = slide
    .related("notesSlide")
    .map((part) => flowOf(part).apart(part.zip.xml(part.name)).text("Notes"));
  return joinLines([
    isOff(root?.attributes.show) ? HIDDEN_SLIDE : "",
    own,
    ...behind.map((design) => (design ? masterText(design, masters, own) : "")),
    ...notes,
    ...slide.related("comments").flatMap((part) => commentLines(part, authors)),
  ]);
}

/** Placeholders hold only prompts, except for a footer. */
function masterText(design: Part, masters: MasterTexts, slideText: string): string {
  return masters.linesOf(design.name, slideText, () => {
    const shapes = childrenOf(findAll(design.sharedXml(), "spTree")[0]);
    const children = shapes.filter((shape) => (placeholderOf(shape)?.type ?? "ftr") === "ftr");
    return flowOf(design).apart({ name: "", attributes: {}, children });
  });
}

function commentLines(part: Part, authors: Authors): string[] {
  return findAll(part.xml(), "cm").flatMap((comment) =>
    [comment, ...findAll(comment, "reply")].map((one) => {
      const body = childAt(one, "txBody");
      const text = body ? flowOf(part).apart(body).text("Comment") : labelled("Comment", textOf(one, "text"));
      return signed(text, authors.get(one.attributes.authorId)?.attributes.name);
    }),
  );
}

function listStylesOf(shape: Element, layout?: Element, master?: Element): (Element | undefined)[] {
  const own = placeholderOf(shape);
  if (!own) return [];
  const inLayout = findAll(layout, "sp").find((other) => placeholderOf(other)?.index === own.index);
  const isBody = own.type === "body" || own.type === "obj";
  const inMaster = findAll(master, "sp").find(
    (other) => placeholderOf(other)?.type === (isBody ? "body" : own.type),
  );
  const styles = [inLayout, inMaster].map((other) => childAt(other, "txBody", "lstStyle"));
  return [...styles, isBody ? childAt(master, "txStyles", "bodyStyle") : undefined];
}

function placeholderOf(shape: Element) {
  const attributes = childAt(childrenOf(shape)[0], "nvPr", "ph")?.attributes;
  return attributes && { type: attributes.type ?? "obj", index: attributes.idx ?? "0" };
}

function flowOf(part: Part): Flow {
  return new Flow(drawingDialect(part));
}

function isOff(value: string | undefined): boolean {
  return value === "0" || value === "false";
}
