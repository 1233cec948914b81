import { describe, expect, test } from "vitest";
import { findPlace, followPlaces } from "./text-places.ts";

/** What becomes of an anchor: `LINE: TEXT`, a cell's or a page's name, or "gone". */
async function follow(path, before, after, anchor) {
  const [from, to] = [before, after].map((text) => ({ path, text, isParsed: path.endsWith(".pdf") }));
  const [place] = await followPlaces(from, to, [await findPlace(from, anchor)]);
  if (!place) return "gone";
  return place.kind === "page" ? `page ${place.page}` : `${place.cell ?? place.line}: ${place.text}`;
}

const LEASES = "## Acme\n- Status: open\n- Rent: 100\n\n## Beta\n- Status: open\n- Rent: 250\n";
const [ACME, BETA] = LEASES.split("\n\n").map((section) => `${section.trim()}\n`);
const PROSE = "Sales in the north rose by 12% in the spring. Costs in the south rose by 12% as well.\n";

describe.each([
  [
    "a figure that is mended",
    "Revenue was 4.2m in 2025.\n",
    "Intro.\n\nRevenue was 4.7m in 2025.\n",
    { quote: "4.2m" },
    "3: 4.7m",
  ],
  ["a bare value that is mended", LEASES, LEASES.replace("100", "120"), { quote: "100" }, "3: 120"],
  ["the line of that value", LEASES, LEASES.replace("100", "120"), { line: 3 }, "3: - Rent: 120"],
  ["a repeated line whose section moves", LEASES, `${BETA}\n${ACME}`, { line: 2 }, "6: - Status: open"],
  ["a repeated line whose section is deleted", LEASES, BETA, { line: 2 }, "gone"],
  [
    "a repeated line whose section is replaced",
    LEASES,
    LEASES.replace("Acme", "Zeta").replace("100", "7"),
    { line: 2 },
    "gone",
  ],
  [
    "a repeated line that is mended",
    LEASES,
    LEASES.replace("open", "closed"),
    { quote: "open", line: 2 },
    "2: closed",
  ],
  ["a figure whose sentence is deleted", PROSE, PROSE.slice(46), { quote: "12%", occurrence: 1 }, "gone"],
  [
    "the same figure in the sentence that stays",
    PROSE,
    `Hello.\n${PROSE.slice(46)}`,
    { quote: "12%", occurrence: 2 },
    "2: 12%",
  ],
  [
    "a paragraph that is wrapped anew",
    PROSE,
    PROSE.replace("south rose", "south\nrose").replace("by 12% in", "by\n12% in"),
    { quote: "south rose by" },
    "2: south\nrose by",
  ],
  [
    "figures that change places",
    "Acme has 12% and Beta has 15%.\n",
    "Beta has 15% and Acme has 12%.\n",
    { quote: "12%" },
    "gone",
  ],
  [
    "a sentence about someone else",
    "Acme owes the rent for May.\nBeta owes the rent for May.\n",
    "Zeta owes the rent for May.\nBeta owes the rent for May.\n",
    { quote: "May", line: 1 },
    "gone",
  ],
  ["other line endings", "a one\nb two\n", "\ufeffnew\r\na one\r\nb two\r\n", { quote: "two" }, "3: two"],
  [
    "words as they are shown",
    "See [the “net” sum](a.md) of **Q1**.\n",
    "x\n\nSee [the “net” sum](a.md) of **Q1**.\n",
    { quote: 'the "net" sum of q1' },
    "3: the “net” sum](a.md) of **Q1",
  ],
  [
    "a script without spaces",
    "收入增长了百分之十二。成本下降。\n",
    "前言。\n收入增长了百分之十二。\n",
    { quote: "百分之十二" },
    "2: 百分之十二",
  ],
  [
    "a numbered line under a new title",
    "Title\nline 1\nline 2\nline 3\n",
    "Other\nline 0\nline 1\nline 2\nline 3\n",
    { line: 3 },
    "4: line 2",
  ],
  [
    "a numbered line that is deleted",
    "Title\nline 1\nline 2\nline 3\n",
    "Title\nline 1\nline 3\n",
    { line: 3 },
    "gone",
  ],
  [
    "a numbered line that is replaced",
    "Invoice 1\nInvoice 2\nInvoice 3\n",
    "Invoice 1\nInvoice 9\nInvoice 3\n",
    { quote: "Invoice", line: 2 },
    "gone",
  ],
  [
    "a field below a new one",
    LEASES,
    LEASES.replace("- Rent: 250", "- Term: 5 years\n- Rent: 250"),
    { line: 7 },
    "8: - Rent: 250",
  ],
  [
    "words that turn up elsewhere",
    "The fee is 40 a seat.\nOther matters.\n",
    "Other matters.\nWe have 40 staff.\n",
    { quote: "40" },
    "gone",
  ],
  [
    "the first of two alike, after a third is put above",
    "Call Ada\nTODO\nPay Bo\nTODO\n",
    "Ask Cy\nTODO\nCall Ada\nTODO\nPay Bo\nTODO\n",
    { line: 2 },
    "4: TODO",
  ],
  [
    "the only line, reworded",
    "Revenue was 12 million.\n",
    "Revenue was 14 million.\n",
    { line: 1 },
    "1: Revenue was 14 million.",
  ],
])("%s", (_, before, after, anchor, expected) => {
  test(expected, async () => expect(await follow("a.md", before, after, anchor)).toBe(expected));
});

test("a CSV cell goes with its row and its column", async () => {
  const before = 'id;name;rent\r\n1;"Acme\nLtd";100\r\n2;Beta;100\r\n3;Zeta;100\r\n';
  const moved = (after) => follow("a.csv", before, after, { cell: "c3" });
  expect(await moved("id;city;rent;name\n3;Oslo;100;Zeta\n4;Rome;100;Eta\n2;Bern;150;Beta\n")).toBe(
    "C4: 150",
  );
  expect(await moved(`sep=;\n${before}`)).toBe("C3: 100");
  expect(await moved(before.replace("2;Beta", "9;Other"))).toBe("gone");
  expect(await moved(before.replaceAll(";100", "").replace(";rent", ""))).toBe("gone");
});

test("a page goes by its words, and a quote gets its new page", async () => {
  const pdf = (...pages) => pages.map((text, at) => `[page ${at + 1}]\n${text}\n`).join("");
  const [cover, terms, prices] = ["Offer to Acme", "The term is five years.", "The price is 40 a seat."];
  const [before, after] = [pdf(cover, terms, prices), pdf(cover, "Contents", "Summary of it all", prices)];
  expect(await follow("a.pdf", before, after, { page: 3 })).toBe("page 4");
  expect(await follow("a.pdf", before, after, { page: 2 })).toBe("gone");
  expect(await follow("a.pdf", before, after, { quote: "40 a seat" })).toBe("8: 40 a seat");
});

const SHAPES = {
  "a.md": ({ name, value }) => `## ${name}\n\n- Status: open\n- Rent: ${value}\n\n`,
  "b.md": ({ name, value }) => `The lease of ${name} costs ${value} a month. It is under review.\n\n`,
  "c.txt": ({ name, value }) => `${name} pays ${value}\n`,
  "d.csv": ({ name, value }) => `${name},open,${value}\n`,
  "e.yaml": ({ name, value }) => `${name}:\n  status: open\n  rent: ${value}\n`,
};

test.each(Object.keys(SHAPES))("in %s, random edits never put a comment on another record", async (path) => {
  let state = 7;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const fresh = () => ({
    name: Array.from({ length: 7 }, () => "abcdefghij"[below(10)]).join(""),
    value: 100 + below(4),
  });
  const head = path.endsWith("csv") ? "name,status,rent\n" : "";
  const print = (records) => head + records.map(SHAPES[path]).join("");
  const lineOf = (records, at) => {
    const own = SHAPES[path](records[at]);
    return (print(records.slice(0, at)) + own.slice(0, own.search(/\d/))).split("\n").length;
  };
  let [kept, found] = [0, 0];
  for (let round = 0; round < 40; round++) {
    const before = Array.from({ length: 3 + below(8) }, fresh);
    const after = before.map((record) => ({ ...record }));
    const edits = [
      () => after.splice(below(after.length), 0, fresh()),
      () => after.splice(below(after.length), 1),
      () => after.splice(below(after.length), 1, fresh()),
      () => after.splice(below(after.length), 0, ...after.splice(below(after.length), 1)),
      () => after.sort((a, b) => a.name.localeCompare(b.name)),
      () => Object.assign(after[below(after.length)], { value: 100 + below(4) }),
    ];
    for (let count = 1 + below(2); count > 0; count--) edits[below(edits.length)]();
    for (const [at, { name, value }] of before.entries()) {
      const now = after.findIndex((record) => record.name === name);
      const line = lineOf(before, at);
      for (const anchor of [{ line }, { line, quote: `${value}` }]) {
        const result = await follow(path, print(before), print(after), anchor);
        kept += Number(now >= 0);
        if (result === "gone") continue;
        found++;
        expect(Number.parseInt(result, 10), `${name}\n${print(before)}\n${print(after)}`).toBe(
          now < 0 ? "gone" : lineOf(after, now),
        );
      }
    }
  }
  expect(found / kept).toBeGreaterThan(0.95);
});
