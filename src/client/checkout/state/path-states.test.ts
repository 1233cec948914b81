import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PathStates, TRANSITIONS } from "./path-states.ts";

const EVENTS = ["synced", "held", "submitted", "rebased", "baseLost", "clashed", "resolved"];
const [HEAD, OLD, OTHER] = ["head", "old", "other"].map((oid) => ({ oid, mode: "100644" }));
const CONFLICT = { path: "a", reason: "Both changed it.", theirs: HEAD };
const STORED = {
  current: {},
  behind: { bases: [["a", OLD]] },
  unrelated: { bases: [["a", null]], blind: ["a"] },
  conflicted: { bases: [["a", OLD]], conflicts: [CONFLICT] },
};
const load = (stored) => new PathStates({ bases: [], conflicts: [], ...stored }, () => HEAD);

test.for(Object.keys(STORED))("each event takes a path that is %s where the table says", (state) => {
  for (const event of EVENTS) {
    const paths = load(STORED[state]);
    expect(paths.stateOf("a")).toBe(state);
    const base = event in TRANSITIONS[state] ? OTHER : paths.baseOf("a");
    paths.apply(event, "a", event === "baseLost" ? undefined : base, CONFLICT);
    expect([event, load(paths.toJSON()).stateOf("a")]).toEqual([event, TRANSITIONS[state][event] ?? state]);
  }
});

test("a path whose new base is the head's version is current", () => {
  const paths = load(STORED.conflicted);
  paths.apply("resolved", "a", HEAD);
  expect(paths.toJSON()).toEqual({ bases: [], conflicts: [] });
});

test("the manual's diagram shows the table", () => {
  const drawn = {};
  const manual = readFileSync("docs/checkouts.md", "utf8");
  for (const [, from, to, events] of manual.matchAll(/^ {2}(\w+) --> (\w+): (.+)$/gm))
    for (const event of events.split(", ")) drawn[from] = { ...drawn[from], [event]: to };
  expect(drawn).toEqual(TRANSITIONS);
});
