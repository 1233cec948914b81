import fc from "fast-check";
import { expect, test } from "vitest";
import { officeEdits } from "../../../src/merge/drivers/office/index.ts";
import { makeDeck } from "../../../test/support/office.ts";
import { changedSlides } from "./slides.ts";

const TOPICS = [
  "apples pears plums",
  "north south east",
  "iron copper zinc",
  "oak elm birch",
  "red green blue",
];

test("each changed slide is paired with its own earlier version, whatever came, went or moved", async () => {
  const decks = fc.shuffledSubarray([...TOPICS, "brand new words"], { minLength: 3 });
  await fc.assert(
    fc.asyncProperty(decks, fc.nat(2), async (order, edited) => {
      const after = order.map((text, index) => (index === edited ? `${text} too` : text));
      const ids = (texts) =>
        texts.map((text) => [...TOPICS, text].findIndex((topic) => text.startsWith(topic)));
      const edits = await officeEdits("pptx", makeDeck(TOPICS, ids(TOPICS)), makeDeck(after, ids(after)));
      const { slides } = changedSlides(edits, true);
      expect(slides.map(({ after }) => after)).toContain(edited + 1);
      for (const { before, after } of slides) {
        if (after) expect(before).toBe(TOPICS.indexOf(order[after - 1]) + 1 || undefined);
        else expect(order).not.toContain(TOPICS[before - 1]);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("with edits left out, a slide gets no earlier number", () => {
  const { slides } = changedSlides([{ where: "slide 2, title", before: "a", after: "b" }], false);
  expect(slides).toEqual([
    { after: 2, title: "Slide 2", edits: [{ where: "title", before: "a", after: "b" }] },
  ]);
});
