import fc from "fast-check";
import { expect, test } from "vitest";
import { patchLines } from "../client/checkout/derived/line-patch.ts";
import { DerivedFiles } from "./derived-files.ts";
import { Graph } from "./graph.ts";

const PATHS = ["a.md", "b.md", "x/a.md", "x/B.md", "x/y/c.md", "x.md", "c.png", "c.png.md", "é😀.md"];
const NAMES = [
  "a",
  "A",
  "b",
  "c",
  "x/a",
  "y/c",
  "/a",
  "./a.md",
  "../b",
  "./.",
  "c.png",
  "N/n",
  "n\nn",
  "\ud83d",
];

const name = fc.constantFrom(...NAMES);
const citation = fc.record({ project: fc.constant("p"), seq: fc.nat(2), path: name, line: fc.nat(1) });
const facts = fc.record({
  title: name,
  description: name,
  aliases: fc.array(name, { maxLength: 2 }),
  targets: fc.uniqueArray(name, { maxLength: 4 }),
  citations: fc.array(citation, { maxLength: 3 }),
});
const change = fc.array(fc.tuple(fc.constantFrom(...PATHS), fc.option(facts, { freq: 4 })), { maxLength: 3 });

const judge = async (cited) => cited.map(({ seq }) => ["current", "changed", "deleted"][seq]);

function emptyWiki() {
  const graph = new Graph();
  const derived = new DerivedFiles(graph);
  return { derived, update: (files) => derived.update(graph.update(files)) };
}

test("files that are patched change by change are those made from nothing", async () => {
  let patches = 0;
  const follows = async (changes) => {
    const [wiki, all, texts, held] = [emptyWiki(), new Map(), {}, {}];
    for (const [edits, isFetched] of changes) {
      const files = new Map(
        edits.map(([path, page]) => [path, page ? { path, ...(path.endsWith(".md") && page) } : undefined]),
      );
      wiki.update(files);
      for (const [path, file] of files) all.set(path, file);
      if (!isFetched) continue;
      for (const { name, version, text, patch } of await wiki.derived.since({ held }, judge)) {
        const patched = text ?? patchLines(texts[name], texts[name].indexOf("\n\n") + 2, patch);
        [texts[name], held[name]] = [Buffer.from(patched).toString(), version];
        if (patch) patches++;
      }
      const fresh = emptyWiki();
      fresh.update(new Map([...all].reverse()));
      for (const { name, version, text } of await fresh.derived.since({ held: {} }, judge))
        expect([texts[name], held[name]]).toEqual([text, version]);
    }
  };
  const changes = fc.array(fc.tuple(change, fc.boolean()), { minLength: 4, maxLength: 16 });
  await fc.assert(fc.asyncProperty(changes, follows), { seed: 8, numRuns: 300 });
  expect(patches).toBeGreaterThan(1000);
});

test("a new link in a large wiki is sent as the lines that it changes", async () => {
  const page = (index, ...targets) => {
    const path = `p${index}.md`;
    return [path, { path, title: path, description: "D", aliases: [], targets, citations: [] }];
  };
  const wiki = emptyWiki();
  wiki.update(new Map(Array.from({ length: 2000 }, (_, index) => page(index, `p${index + 1}`))));
  const whole = await wiki.derived.since({ held: {} }, judge);
  wiki.update(new Map([page(5, "p6", "p0")]));
  const held = Object.fromEntries(whole.map(({ name, version }) => [name, version]));
  expect(await wiki.derived.since({ held }, judge)).toMatchObject([
    { name: "backlinks.md", patch: { removed: [], added: ["- p0.md <- p5.md"] } },
    { name: "orphans.md", patch: { removed: ["- p0.md"], added: [] } },
  ]);
});
