import { describe, expect, test } from "vitest";
import { formatPointer } from "../model/pointer.ts";
import { mergeFile, withConflictMarkers } from "./merge-file.ts";
import { mapSides } from "./sides.ts";

const bytesOf = (base, theirs, mine) => mapSides({ base, theirs, mine }, (s) => Buffer.from(s, "latin1"));
const BOM = "\xef\xbb\xbf";

function merges(name, path, base, theirs, mine, expected) {
  test(name, async () => {
    const outcome = await mergeFile(path, bytesOf(base, theirs, mine));
    expect(outcome.reason ?? outcome.merged.toString("latin1")).toBe(expected);
  });
}

function conflicts(name, path, base, theirs, mine, reason) {
  test(`conflict: ${name}`, async () => {
    const outcome = await mergeFile(path, bytesOf(base, theirs, mine));
    expect(outcome.reason ?? `merged to ${outcome.merged}`).toContain(reason);
  });
}

describe("lines", () => {
  merges("adjacent lines", "f", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n");
  merges("a deletion beside an edit", "f", "a\nb\nc\n", "a\nc\n", "a\nb\nC\n", "a\nC\n");
  merges("an insertion between edited lines", "f", "a\nb\n", "A\nB\n", "a\nx\nb\n", "A\nx\nB\n");
  merges("their new ending", "f", "a\nb\n", "a\r\nb\r\n", "a\nB\nc\n", "a\r\nB\r\nc\r\n");
  merges("my new ending", "f", "a\r\nb\r\n", "A\r\nb\r\n", "a\nB\n", "A\nB\n");
  merges("CR endings", "f", "a\rb\r", "A\rb\r", "a\rB\r", "A\rB\r");
  merges("mixed endings", "f", "a\r\nb\nc\r\n", "A\r\nb\nc\r\n", "a\r\nB\nc\r\n", "A\r\nB\nc\r\n");
  merges("a new BOM", "f", "a\nb\n", `${BOM}a\nB\n`, "A\nb\n", `${BOM}A\nB\n`);
  merges("a dropped final newline", "f", "a\nb\n", "a\nb", "A\nb\n", "A\nb");
  merges("an added final newline", "f", "a\nb", "a\nb\n", "a\nB", "a\nB\n");
  merges("Latin-1", "f", "\xe9\n\xff\n", "\xe8\n\xff\n", "\xe9\n\xfe\n", "\xe8\n\xfe\n");
  conflicts("one line", "f", "a\nb\n", "a\nx\n", "a\ny\n", "Both changed line 2.");
  conflicts("a counter", "n.txt", "5\n", "6\n", "6\n", "Both changed");
  conflicts("a counter that grows a digit", "n.txt", "1", "10", "10", "Both changed");
  conflicts("one deletion twice", "f", "a\nb\n", "a\n", "a\n", "Both deleted line 2.");
  merges("insertions at one place", "f.md", "a\nb\n", "a\nx\nb\n", "a\ny\nb\n", "a\nx\ny\nb\n");
  conflicts("the same, beside an edit", "f.md", "a\nb\n", "A\nx\nb\n", "a\nx\nb\n", "line 2.");
  conflicts("binaries", "f.txt", "\0\n", "\0\na\n", "\0\nb\n", "binary");
  const pointer = (digit, size) => formatPointer({ oid: digit.repeat(64), size }).toString();
  conflicts("pointers", "f.csv", pointer("a", 1), pointer("b", 1), pointer("a", 2), "large file");
});

describe("repeated lines", () => {
  merges("edits in place", "f", "0\n0\n0\n0\n0\n", "0\n1\n0\n1\n0\n", "0\n0\n2\n0\n0\n", "0\n1\n2\n1\n0\n");
  conflicts("a counter that reads as a shift", "f", "0\n1\n1\n2\n", "1\n1\n2\n2\n", "0\n1\n2\n2\n", "Both");
  conflicts("a counter that took its neighbour's value", "f", "5\n6\n", "6\n7\n", "5\n7\n", "Both");
  conflicts("counters that read as a longer shift", "f", "3\n2\n1\n", "4\n3\n2\n", "4\n2\n1\n", "Both");
  const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => `${from + n}\n`).join("");
  const edited = (text) => text.replace("\n5\n", "\n50\n");
  const [window, slid] = [numbers(1, 9), numbers(2, 10)];
  merges("a long list of numbers that slid", "f", window, slid, edited(window), edited(slid));
  merges("a short list of names that slid", "f", "a\nb\nc\n", "b\nc\nd\n", "a\nB\nc\n", "B\nc\nd\n");
  conflicts("an edit where a line may be gone", "f", "0\n0\n0\n", "0\n0\n", "1\n0\n0\n", "Both");
  conflicts("an edit that may have been pushed down", "f", "0\n0\nz\n", "0\n0\n0\nz\n", "0\n1\nz\n", "Both");
});

describe("appends", () => {
  for (const path of ["a.md", "a.txt", "A.LOG", "a.jsonl", "a.Csv", "a.tsv"]) {
    merges(path, path, "1\n", "1\n2\n", "1\n3\n", "1\n2\n3\n");
    merges(`${path}, empty`, path, "", "2\n", "2\n", "2\n2\n");
  }
  merges("identical lines", "f.log", "t\n", "t\nt\n", "t\nt\n", "t\nt\nt\n");
  merges("an unfinished base", "f.log", "a", "a\nb", "a\nc", "a\nb\nc");
  merges("their unfinished line", "f.log", "a\n", "a\nb", "a\nc\n", "a\nb\nc\n");
  merges("one ending for both", "f.log", "", "a\n", "b\r\n", "a\r\nb\r\n");
  merges("one BOM", "f.txt", "", `${BOM}a\n`, `${BOM}b\n`, `${BOM}a\nb\n`);
  merges("theirs before my last", "f.log", "A\nm\n", "A\nX\nm\n", "A\nm\nn\n", "A\nX\nm\nn\n");
  merges("the same, repeating myself", "f.log", "A\nm\n", "A\nX\nm\nY\n", "A\nm\nm\n", "A\nX\nm\nY\nm\n");
  conflicts("code", "f.ts", "a\n", "a\nb\n", "a\nc\n", "Both added something at line 2.");
  conflicts("text glued to the last line", "f.log", "a", "ab\n", "ac\n", "Both changed line 1.");
  merges("one header", "f.csv", "", "id\n1\n", "id\n2\n", "id\n1\n2\n");
});

describe("undo, which merges the old version into the head", () => {
  merges("an append with later ones", "f.log", "a\nm\n", "a\nm\nx\n", "a\n", "a\nx\n");
  merges("one of identical appends", "f.log", "t\nt\n", "t\nt\nt\n", "t\n", "t\nt\n");
  merges("the first line ever", "f.log", "m\n", "m\nx\n", "", "x\n");
  merges("an edit between later ones", "f", "a\nM\nc\n", "A\nM\nC\n", "a\nb\nc\n", "A\nb\nC\n");
});

describe("JSON", () => {
  const big = "12345678901234567890.0";
  const pretty = (value) => `${JSON.stringify(value, null, "\t")}\n`;
  merges("minified", "f.json", '{"a":1,"b":1}', `{"a":${big},"b":1}`, '{"a":1,"b":2}', `{"a":${big},"b":2}`);
  merges("new keys", "f.JSON", "{}", '{"a": 1}', '{"b": 2}', '{"a": 1, "b": 2}');
  merges(
    "new keys at the end of a nested object",
    "f.json",
    ...[{}, { b: 2 }, { c: [3] }, { b: 2, c: [3] }].map((more) => pretty({ o: { a: 1, ...more } })),
  );
  merges(
    "the last two keys deleted",
    "f.json",
    ...[{ b: 2, c: 3 }, { b: 2 }, { c: 3 }, {}].map((more) => pretty({ a: 1, ...more })),
  );
  merges(
    "a reformat",
    "f.json",
    '{"a":[1],"b":1}',
    pretty({ a: [1], b: 1 }),
    '{"a":[1],"b":2}',
    pretty({ a: [1], b: 2 }),
  );
  merges(
    "records",
    "f.json",
    '[{"a":1},{"b":1}]',
    '[{"a":2},{"b":1}]',
    '[{"a":1},{"b":2}]',
    '[{"a":2},{"b":2}]',
  );
  merges(
    "a new key stays in its object when lines match by chance",
    "f.json",
    ...[
      { a: [0], c: { x: 1 } },
      { a: [0], b: [], c: { x: 1 } },
      { a: { c: 1, x: 1 } },
      { a: { c: 1, x: 1 }, b: [] },
    ].map(pretty),
  );
  merges(
    "a list",
    "f.json",
    ...[
      [1, 2],
      [1, 2, 3],
      [0, 1, 2],
      [0, 1, 2, 3],
    ].map(pretty),
  );
  merges(
    "a new record and an edited one",
    "f.json",
    ...[[{ a: 1 }], [{ a: 1 }, {}], [{ a: 2 }], [{ a: 2 }, {}]].map(pretty),
  );
  merges(
    "a new ending",
    "f.json",
    '{\n"a":1\n}\n',
    '{\r\n"a":1\r\n}\r\n',
    '{\n"a":1,\n"b":2\n}\n',
    '{\r\n"a":1,\r\n"b":2\r\n}\r\n',
  );
  conflicts("a counter", "f.json", '{"o":{"n":5}}', '{"o":{"n":6}}', '{"o":{"n":6}}', 'key "o.n".');
  merges("one array", "f.json", '{"a":[1]}', '{"a":[1,2]}', '{"a":[1,3]}', '{"a":[1,2,3]}');
  conflicts("edit against delete", "f.json", '{"a":1}', "{}", '{"a":2}', 'key "a",');
  conflicts(
    "one key added in two places and spellings",
    "f.json",
    '{\n"a":1,\n"b":1\n}',
    '{\n"k":1,\n"a":1,\n"b":1\n}',
    '{\n"a":1,\n"\\u006b":2,\n"b":1\n}',
    'key "k".',
  );
  conflicts("a broken row", "f.jsonl", "{}\n", "{}\n{\n", "{}\n[]\n", "valid JSON");
  merges("comments", "f.json", "// a\n{}\n", "// b\n{}\n", "// a\n[]\n", "// b\n[]\n");
});

describe("YAML", () => {
  merges("keys", "f.yml", "a: 1\nb: 1\n", "a: 2\nb: 1\n", "a: 1\nb: 2\n", "a: 2\nb: 2\n");
  for (const a of ["a: 1\n", "a: !Ref x\n", "a: !If [x, !Map { y: 1 }]\n"]) {
    conflicts(`a key twice near ${a.trim()}`, "f.yaml", a, `k: 1\n${a}`, `${a}k: 2\n`, 'key "k"');
  }
  conflicts("a lost anchor", "f.yaml", "a: &x 1\nb: 1\n", "a: 1\nb: 1\n", "a: &x 1\nb: *x\n", "valid YAML");
});

describe("tables", () => {
  for (const separator of [",", ";", "\t", "|"]) {
    for (const title of ["", "Report\n\n"]) {
      const table = (rows) => title + rows.replaceAll(",", separator);
      const sides = ["a,b\n1,2\n", "a,b,c\n1,2,3\n", "a,b\n1,2\n4,5\n"].map(table);
      merges(
        `a column and a row in ${JSON.stringify(sides[0])}`,
        "f.csv",
        ...sides,
        table("a,b,c\n1,2,3\n4,5,\n"),
      );
      const rows = ["", "3,4\n", '"5,\n",6\n', '3,4\n"5,\n",6\n'].map((row) => table(`a,b\n1,2\n${row}`));
      merges(`rows in ${JSON.stringify(rows[0])}`, "f.csv", ...rows);
    }
  }
  merges("decimal commas", "f.csv", "a;b\n", "a;b\n1,5;2\n", "a;b\n1,5;2,5\n", "a;b\n1,5;2\n1,5;2,5\n");
  merges("a second column and a row", "f.csv", "a\n1\n", "a;b\n1;2\n", "a\n1\n3\n", "a;b\n1;2\n3;\n");
  merges("quotes in TSV", "f.tsv", "a\tb\n", 'a\tb\n"1" x\t2\n', "a\tb\n3\t4\n", 'a\tb\n"1" x\t2\n3\t4\n');
  conflicts("an open quote", "f.csv", "a,b\n", 'a,b\n1,"2\n', "a,b\n3,4\n", "valid CSV");
});

describe("withConflictMarkers", () => {
  test("marks what clashes and merges the rest", async () => {
    expect(String(await withConflictMarkers("f", bytesOf("a\nb\nc", "A\nb\nt", "a\nB\nm")))).toBe(
      "A\nB\n<<<<<<< mine\nm\n||||||| base\nc\n=======\nt\n>>>>>>> theirs\n",
    );
  });

  test("has nothing to show for a binary", async () => {
    expect(await withConflictMarkers("f", bytesOf("a", "b", "\0"))).toBeUndefined();
  });
});
