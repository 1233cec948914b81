import { expect } from "vitest";
import { python } from "../support/programs.ts";
import { testSharedCases } from "../support/shared-cases.ts";

const textOf = ({ paragraphs = [] }) => paragraphs.map(({ text }) => text).join("\n");
const inCm = (length) => Math.round(length / 360_000);

testSharedCases("pptx", async (file, facts) => {
  const [slides] = await python(new URL("read_deck.py", import.meta.url), [file]);
  const found = slides.map(({ shapes, notes }) => {
    const written = shapes.filter(textOf);
    const all = {
      texts: written.filter(({ isPlaceholder }) => isPlaceholder).map(textOf),
      boxes: written
        .filter(({ isPlaceholder }) => !isPlaceholder)
        .map((shape) => `${textOf(shape)} (at ${shape.box.slice(0, 2).map(inCm)} cm)`),
      charts: shapes.filter(({ series }) => series).map(({ series }) => series),
      pictures: shapes.flatMap(({ image }) => image?.[0] ?? []),
      notes,
    };
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value.length > 0));
  });
  expect(found).toEqual(facts.slides);
});
