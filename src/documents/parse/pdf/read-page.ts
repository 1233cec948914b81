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
import type { PageReading } from "../reading.ts";
import { joinLines, labelled, oneLine } from "../text.ts";
import { type Annotation, annotationsOn, linkLines, type OpenDocument } from "./annotations.ts";
import { Characters } from "./characters.ts";
import { byDirection } from "./directions.ts";
import { type Drawings, drawingsOn } from "./drawings.ts";
import { garbledParts } from "./garbled.ts";
import { headingOf } from "./metadata.ts";
import { keepMissingGlyphs } from "./missing-glyphs.ts";
import { type Handle, pdfium } from "./pdfium.ts";
import type { PictureFinder } from "./pictures.ts";
import { type Run, runsOn } from "./runs.ts";
import { asPhrase, seeParts } from "./seen-parts.ts";
import { Speller } from "./spelling.ts";
import { charactersWithin, markHidden, markStruck } from "./styles.ts";
import { UNKNOWN } from "./symbols.ts";
import { withTickBoxes } from "./tick-boxes.ts";

/** What the pages of one document share. */
export interface DocumentState extends OpenDocument {
  mayHaveLayers: boolean;
  pictures: PictureFinder;
  lastTable: LastTable;
  /** From the first page. */
  heading?: string;
}

interface OpenPage {
  page: Handle;
  index: number;
  characters: Characters;
  drawings: Drawings;
  annotations: Annotation[];
}

export async function readPage(index: number, state: DocumentState): Promise<PageReading> {
  const page: Handle = pdfium.loadPage(state.document, index);
  if (!page) return { text: "", fault: "Damaged" };
  const drawings = drawingsOn(page);
  keepMissingGlyphs(drawings);
  const characters = new Characters(page);
  try {
    const annotations = annotationsOn(page, state);
    const { lines, needsOcr, faults } = await readContent(
      { page, index, characters, drawings, annotations },
      state,
    );
    if (annotations.some(({ isDrawn }) => isDrawn))
      lines.push(stampsOn(page, index, state, characters.count));
    const text = joinLines(lines);
    // A lone one may be a bullet, but as well a tick box or a minus sign.
    if (!needsOcr && text.includes(UNKNOWN)) faults.push("A font does not say what some characters mean");
    return { text, needsOcr, fault: [...new Set(faults)].join("; ") || undefined };
  } finally {
    characters.close();
    pdfium.closePage(page);
  }
}

async function readContent(
  { page, index, characters, drawings, annotations }: OpenPage,
  state: DocumentState,
) {
  const runs = runsOn(characters, drawings.rules);
  const speller = new Speller(characters);
  const styled = { page, characters, runs, drawings, styles: speller.styles };
  const crossedOut = annotations.flatMap(({ isStrikeOut, boxes }) => (isStrikeOut ? boxes : []));
  markStruck(styled, crossedOut);
  markHidden(styled, state.mayHaveLayers);
  for (const run of runs) run.text = speller.textOf(run);
  const notes = notesOf(annotations, (boxes) => textWithin(boxes, runs, characters, speller));

  const parts = [...garbledParts(page, runs), ...state.pictures.find(styled, index)];
  const seen = await seeParts(parts, state.context);
  const replaced = new Set(seen.flatMap(({ replaces }) => replaces ?? []));
  const { turns, upright, others } = byDirection(
    replaced.size > 0 ? runs.filter((run) => !replaced.has(run)) : runs,
    drawings.rules,
  );
  const turn = <Placed extends Box>(boxes: Placed[]) =>
    turns ? boxes.map((box) => ({ ...box, ...turned(box, turns) })) : boxes;
  const values = annotations.flatMap((annotation) => valueInPlace(annotation, turns, upright));
  const pieces = [...withTickBoxes(upright, turn(drawings.shapes)), ...values];
  const blocks = seen.flatMap((part) => asPhrase(part, turns));
  const text = joinLines([layOut(pieces, turn(drawings.rules), state.lastTable, blocks), ...others]);
  state.heading ??= headingOf(upright, text);

  const needsOcr = !state.context.ocr && parts.some(({ image }) => image);
  return { lines: [text, ...notes], needsOcr, faults: seen.flatMap(({ fault }) => fault ?? []) };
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
  keepMissingGlyphs(drawingsOn(flat));
  const characters = new Characters(flat);
  const speller = new Speller(characters);
  const runs = runsOn(characters, []).filter(({ to }) => to > ownCount);
  const text = runs.map((run) => speller.textOf(run, Math.max(run.from, ownCount))).join(" ");
  characters.close();
  pdfium.closePage(flat);
  return labelled("Stamp", oneLine(text));
}
