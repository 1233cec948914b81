import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "../../../../test/support/parse.ts";

const textOf = async (body) => (await parse(`<!doctype html><body>${body}`, "html")).text.trimEnd();

test.each([
  ["<style>.old{text-decoration:line-through}</style><span class=old>500</span>750", "~~500~~750"],
  [
    "<style>.a{display:none}@media(min-width:9em){.a{display:block}}</style><p class=a>Wide</p><p hidden>Gone",
    "Wide\n[hidden: Gone]",
  ],
  [
    "x<sup>n+1</sup>, 101<sub>2</sub>, H<sub>2</sub>O, a<sub>i</sub>, Acme<sup>®</sup>",
    "x^(n+1), 101₂, H2O, a_i, Acme®",
  ],
  ["<ol reversed type=I><li>a<li value=7>b<ul><li>c</ul><li>d</ol>", "III. a\nVII. b\n- c\nVI. d"],
  [
    "Size <select><option>S<option selected>M</select> Name <input value=Ada><input type=password value=x>",
    "Size M Name Ada\nNot chosen: S",
  ],
  [
    "<a href=/a>One</a><a href=#b>Two</a><p><a href=//c.org>Three</a>",
    "One Two\nLink: One </a>\nThree <//c.org>",
  ],
  ["<table><tr><td>a<td rowspan=2>500<tr><td>b</table>", "a | 500\nb | 500 (merged)"],
])("%s", async (body, text) => {
  expect(await textOf(body)).toBe(text);
});

test("every cell stays in its column, however cells are merged", async () => {
  const [ROWS, COLUMNS] = [4, 4];
  const spans = fc.array(fc.tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3 })), {
    minLength: 16,
  });
  const property = fc.asyncProperty(spans, async (wanted) => {
    const grid = Array.from({ length: ROWS }, () => []);
    const rows = grid.map((cells, row) => {
      // Each row has a cell of its own, since a row without one is left out.
      let html = "<tr><td>row";
      for (let column = 0; column < COLUMNS; column++) {
        if (cells[column] !== undefined) continue;
        const [across, down] = wanted[row * COLUMNS + column];
        let width = 1;
        while (width < across && column + width < COLUMNS && cells[column + width] === undefined) width++;
        for (const covered of grid.slice(row, row + down))
          for (let at = 0; at < width; at++) covered[column + at] = at ? "" : `c${row}${column}`;
        html += `<td colspan=${width} rowspan=${down}>c${row}${column}`;
      }
      return html;
    });
    const lines = grid.map((cells) => ["row", ...cells].join(" | ").replace(/( \| )+$/, ""));
    expect(await textOf(`<table>${rows.join("")}</table>`)).toBe(lines.join("\n"));
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a notebook has its cells and their output, without JSON's escapes", async () => {
  const table = { "text/html": ["<table><tr><td>Rope", "<td>40</table>"], "text/plain": "same" };
  const outputs = [
    { output_type: "stream", text: ["Zoë\n"] },
    { data: table },
    { ename: "KeyError", evalue: "x" },
  ];
  const cells = [
    { cell_type: "markdown", source: ["# Plan\n", 'Say "hi"'] },
    { cell_type: "code", source: "run()", outputs },
  ];
  expect(await parse(JSON.stringify({ cells }), "ipynb")).toMatchObject({
    status: "ready",
    text: '# Plan\nSay "hi"\n\nCode:\nrun()\nOutput:\nZoë\nOutput:\nRope | 40\nError: KeyError: x\n',
  });
});
