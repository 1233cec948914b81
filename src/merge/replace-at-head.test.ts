import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeText } from "./merge-text.ts";
import { replaceAtHead } from "./replace-at-head.ts";

const NAMES = ["ana", "bo", "cy", "di", "ed", "flo"];
const OWNERS = ["legal", "tax"];
const each =
  (print, head = "") =>
  (records) =>
    head + records.map(print).join("");
const PRINTERS = {
  "a.csv": each(({ id, owner, state }) => `${id},${owner} says ${state}\n`, "id,note\n"),
  "a.yaml": each(({ id, owner, state }) => `- id: ${id}\n  note: ${owner} says ${state}\n`),
  "a.jsonl": each(({ id, owner, state }) => `{"id":"${id}","note":"${owner} says ${state}"}\n`),
  "list.md": each(({ id, owner, state }) => `- ${id}: ${owner} says ${state}\n`),
  "sections.md": each(({ id, owner, state }) => `## ${id}\n\nNow ${owner} says ${state}.\n\n`),
  "a.ini": each(({ id, owner, state }) => `[${id}]\nnote = ${owner} says ${state}\n`),
};

/** Others reorder, drop and add records, change owners, and may hand the state "open" to any one of them. */
const scene = fc.record({
  target: fc.nat(3),
  kept: fc.shuffledSubarray(NAMES, { minLength: 2 }),
  isInPlace: fc.boolean(),
  holder: fc.option(fc.nat(5), { freq: 2 }),
  owners: fc.array(fc.constantFrom(...OWNERS), { minLength: 6, maxLength: 6 }),
});

test.each(Object.entries(PRINTERS))(
  "in %s a replacement lands in its own record or nowhere",
  async (path, print) => {
    let applied = 0;
    for (const { target, kept, isInPlace, holder, owners } of fc.sample(scene, {
      seed: 7,
      numRuns: Number(process.env.RUNS ?? 300),
    })) {
      const records = (ids, open, ownerAt, state = "open") =>
        print(ids.map((id, at) => ({ id, owner: ownerAt(at), state: id === open ? state : "done" })));
      const ids = isInPlace ? NAMES.slice(0, 4) : kept;
      const open = holder === null ? NAMES[target] : ids[holder % ids.length];
      const base = records(NAMES.slice(0, 4), NAMES[target], () => "legal");
      const sides = {
        base,
        theirs: records(ids, open, (at) => owners[at]),
        mine: base.replace("open", "late"),
      };
      const { clashes } = await mergeText(path, sides);
      const text = clashes && (await replaceAtHead(path, sides, { old: "open", new: "late" }, clashes));
      if (text === undefined) continue;
      applied++;
      expect(text, `${base}\n${sides.theirs}`).toBe(records(ids, NAMES[target], (at) => owners[at], "late"));
    }
    expect(applied).toBeGreaterThan(10);
  },
);
