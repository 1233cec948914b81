import type { DiffEdit } from "../../../src/model/schemas/diff.ts";

/** A slide that changed, by its number on each side where it has one. */
export interface ChangedSlide {
  before?: number;
  after?: number;
  title: string;
  /** Inside it, with their places named from there. */
  edits: DiffEdit[];
}

const SLIDE = /^slide (\d+)(?:, (.+))?$/s;

/**
 * A deck's edits by slide, and the `rest`. An edit names a deleted slide by its old number, and any other by its new.
 * Unless the edits are `isComplete`, a slide's old number cannot be worked out.
 */
export function changedSlides(edits: DiffEdit[], isComplete: boolean) {
  const [slides, rest] = [new Map<number, ChangedSlide>(), [] as DiffEdit[]];
  // The numbers, on each side, of the slides that came, went or moved. The others keep their order.
  const [left, arrived] = [new Set<number>(), new Set<number>()];
  for (const edit of edits) {
    const [, digits, where] = SLIDE.exec(edit.where) ?? [];
    const number = Number(digits);
    if (!digits) rest.push(edit);
    else if (!where && edit.after === null) {
      left.add(number);
      slides.set(-number, {
        before: number,
        title: `Slide ${number}, deleted`,
        edits: [{ ...edit, where: "" }],
      });
    } else {
      const slide = slides.get(number) ?? { after: number, title: `Slide ${number}`, edits: [] };
      slides.set(number, slide);
      if (where === "position") {
        Object.assign(slide, {
          before: Number(edit.before),
          title: `Slide ${number}, moved from ${edit.before}`,
        });
        left.add(Number(edit.before));
      } else slide.edits.push({ ...edit, where: where ?? "" });
      if (!where && edit.before === null) slide.title += ", added";
      if (where === "position" || (!where && edit.before === null)) arrived.add(number);
    }
  }
  for (const [number, slide] of slides) {
    if (!isComplete || number < 0 || arrived.has(number)) continue;
    slide.before = number - [...arrived].filter((other) => other < number).length;
    for (const gone of [...left].sort((a, b) => a - b)) if (gone <= slide.before) slide.before++;
  }
  return { slides: [...slides.values()], rest };
}
