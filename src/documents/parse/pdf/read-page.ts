import { layOut } from "../layout/lay-out.ts";
import {
  type Box,
  CAPITAL_HEIGHT,
  middleY,
  overlapX,
  overlapY,
  type Phrase,
  turned,
} from "../layout/phrase.ts";
import type { LastTable } from "../layout/tables.ts";
import type { GreyImage } from "../ocr/image.ts";
import type { PageReading } from "../reading.ts";
import { joinLines, labelled, oneLine } from "../text.ts";
import { type Annotation, annotationsOn, linkLines, type OpenDocument } from "./annotations.ts";
import { Characters } from "./characters.ts";
import { byDirection } from "./directions.ts";
import { drawingsOn } from "./drawings.ts";
import { hasUnknownCharacters, isGarbled } from "./garbled.ts";
import { headingOf } from "./metadata.ts";
import { type Handle, pdfium } from "./pdfium.ts";
import { OCR_SCALE, type PictureFinder } from "./pictures.ts";
import { boxOfPage, render } from "./render.ts";
import { type Run, runsOn } from "./runs.ts";
import { Speller } from "./spelling.ts";
import { boxOnPage, charactersWithin, isUnpainted, markHidden, markStruck } from "./styles.ts";
import { withTickBoxes } from "./tick-boxes.ts";

/** What the pages of one document share. */
export interface DocumentState extends OpenDocument {
  hasLayers: boolean;
  pictures: PictureFinder;
  lastTable: LastTable;
  /** From the first page. */
  heading?: string;
}

/** A picture with fewer letters is not worth naming. */
const MIN_NAMED_LETTERS = 60;
const FIELD_SIZE = 9;

export async function readPage(index: number, state: DocumentState): Promise<PageReading> {
  const page: Handle = pdfium.loadPage(state.document, index);
  if (!page) return { text: "", fault: "Damaged" };
  const characters = new Characters(page);
  try {
    const annotations = annotationsOn(page, state);
    const reading = await readContent(page, characters, annotations, state);
    if (!annotations.some(({ isDrawn }) => isDrawn)) return reading;
    return { ...reading, text: joinLines([reading.text, stampsOn(page, index, state, characters.count)]) };
  } finally {
    characters.close();
    pdfium.closePage(page);
  }
}

async function readContent(
  page: Handle,
  characters: Characters,
  annotations: Annotation[],
  state: DocumentState,
) {
  const drawings = drawingsOn(page);
  const runs = runsOn(characters, drawings.rules);
  const speller = new Speller(characters);
  const styled = { page, characters, runs, drawings, styles: speller.styles };
  markStruck(
    styled,
    annotations.flatMap(({ isStrikeOut, boxes }) => (isStrikeOut ? boxes : [])),
  );
  markHidden(styled, state.hasLayers);
  for (const run of runs) run.text = speller.textOf(run);
  const notes = notesOf(annotations, (boxes) => textWithin(boxes, runs, characters, speller));

  const { turns, upright, others } = byDirection(runs, drawings.rules);
  const turn = <Placed extends Box>(box: Placed): Placed => ({ ...box, ...turned(box, turns) });
  const rules = turns ? drawings.rules.map(turn) : drawings.rules;
  const pieces = withTickBoxes(upright, turns ? drawings.shapes.map(turn) : drawings.shapes);
  pieces.push(...annotations.flatMap((annotation) => valueInPlace(annotation, turns, upright)));
  const write = (blocks: Phrase[]) => joinLines([layOut(pieces, rules, state.lastTable, blocks), ...others]);

  const own = () => ({
    runs: runs.map((run) => ({
      ...boxOnPage(run),
      length: run.text.length,
      isPainted: !isUnpainted(characters, run.from),
    })),
    objects: () =>
      [...new Set(Array.from({ length: characters.count }, (_, at) => characters.object(at)))].filter(
        Boolean,
      ),
  });
  const pictures = state.pictures.find(page, drawings, own);
  const isUnreadable = isGarbled(runs);
  const { ocr, ocrLanguages } = state.context;
  const see = async (image: GreyImage) =>
    (await import("../ocr/recognize.ts")).recognize(image, ocrLanguages);

  if (isUnreadable && ocr) {
    const seen = await see(render(page, boxOfPage(page), OCR_SCALE));
    if (seen.text) return { ...seen, text: joinLines([seen.text, ...notes]) };
  }
  const reading: PageReading = { text: "" };
  const blocks: Phrase[] = [];
  for (const { box, letters, isWorthReading, image } of pictures) {
    const seen = isWorthReading && ocr ? await see(image()) : undefined;
    const text = seen?.text ?? (!isWorthReading && letters >= MIN_NAMED_LETTERS ? "[picture, not read]" : "");
    const place = turned(box, turns);
    if (text)
      blocks.push({
        ...place,
        bottom: place.top + 1,
        text,
        size: FIELD_SIZE,
        order: -1,
        blockBottom: place.bottom,
      });
    reading.fault ??= seen?.fault;
  }
  const text = write(blocks);
  state.heading ??= headingOf(upright, text);
  if (!ocr && (isUnreadable || pictures.some(({ isWorthReading }) => isWorthReading)))
    reading.needsOcr = true;
  else if (hasUnknownCharacters(text)) reading.fault ??= "A font does not say what some characters mean";
  return { ...reading, text: joinLines([text, ...notes]) };
}

function notesOf(annotations: Annotation[], textIn: (boxes: Box[]) => string): string[] {
  const lines = annotations.map(({ describe, boxes }) => describe(() => textIn(boxes)));
  return [...new Set([...lines, ...linkLines(annotations, textIn)])];
}

/** A field's value also stands where the page shows it, if that is beside the page's own text. */
function valueInPlace({ field, boxes: [box] }: Annotation, turns: number, runs: Phrase[]): Phrase[] {
  if (!field?.shown || !box) return [];
  const place = turned(box, turns);
  const level = runs.filter((run) => overlapY(run, place) > run.size / 4);
  const distance = (run: Phrase) =>
    Math.abs(middleY(run) - middleY(place)) - Math.min(0, overlapX(run, place)) / 20;
  const [label] = level.sort((a, b) => distance(a) - distance(b));
  if (!label) return [];
  const { size, bottom, order } = label;
  const left = place.left + size / 5;
  const right = Math.min(place.right - size / 5, left + (field.shown.length * size) / 2 + size / 2);
  const rank = order + (left < label.left ? -0.5 : 0.5);
  return [{ text: field.shown, left, right, top: bottom - CAPITAL_HEIGHT * size, bottom, size, order: rank }];
}

function textWithin(boxes: Box[], runs: Run[], characters: Characters, speller: Speller): string {
  const parts = runs.flatMap((run) =>
    boxes.flatMap((box) => {
      const upright = run.turns ? turned(box, run.turns) : box;
      if (overlapY(upright, run) < run.size / 3 || overlapX(upright, run) <= 0) return [];
      const indexes = charactersWithin(characters, run, upright);
      return indexes.length > 0 ? speller.textOf(run, indexes[0], (indexes.at(-1) ?? 0) + 1) : [];
    }),
  );
  return oneLine(parts.join(" "));
}

/** The words of stamps and signatures, which show once these are made a part of the page, after its own characters. */
function stampsOn(page: Handle, index: number, { document }: DocumentState, ownCount: number): string {
  pdfium.flatten(page, 0);
  const flat: Handle = pdfium.loadPage(document, index);
  const characters = new Characters(flat);
  const speller = new Speller(characters);
  const runs = runsOn(characters, []).filter(({ to }) => to > ownCount);
  const text = runs.map((run) => speller.textOf(run, Math.max(run.from, ownCount))).join(" ");
  characters.close();
  pdfium.closePage(flat);
  return labelled("Stamp", oneLine(text));
}
