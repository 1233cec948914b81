import { describe } from "vitest";
import { casesFor } from "../../../test/support/merging.ts";

describe("JSON with comments", () => {
  const { merges, conflicts } = casesFor("tsconfig.json");
  const settings =
    '// Top\n{\n  // About a\n  "a": 1, // one\n  /* b */ "b": [1, 2],\n  "c": 3 // three\n}\n';
  merges("a comment, and its value", settings, ["one", "uno"], ['"a": 1', '"a": 5']);
  merges(
    "two keys after a comment",
    settings,
    ["3 // three", '3, // three\n  "d": 4'],
    ["3 // three", '3, // three\n  "e": 5 // five'],
    ["3 // three", '3, // three\n  "d": 4,\n  "e": 5 // five'],
  );
  merges(
    "the last key deleted, and one added",
    settings,
    ['2],\n  "c": 3 // three', "2]"],
    ['"a": 1,', '"a": 1, // new\n  "z": 0,'],
    ['2],\n  "c": 3 // three', "2]", '"a": 1,', '"a": 1, // new\n  "z": 0,'],
  );
  merges(
    "trailing commas",
    '{\n  "a": 1,\n}\n',
    ["1,\n", '1,\n  "b": 2,\n'],
    ["1,\n", '1,\n  "c": 3,\n'],
    ["1,\n", '1,\n  "b": 2,\n  "c": 3,\n'],
  );
  merges(
    "keys sorted, and one edited",
    '{"b": 1, "a": 2}',
    '{"a": 2, "b": 1}',
    ["1", "7"],
    '{"a": 2, "b": 7}',
  );
  merges(
    "indented anew, and added to",
    '{\n  "a": 1\n}',
    '{\n    "a": 1\n}',
    '{\n  "a": 1,\n  "b": 2\n}',
    '{\n    "a": 1,\n    "b": 2\n}',
  );
  conflicts("a value that both add", '["run"]', '["run", "-e", "A=1"]', '["run", "-e", "B=2"]');
  conflicts("two versions of one package", '["a"]', '["a", "numpy==1.26"]', '["numpy==2.0", "a"]');
  merges("two coordinates", "[1.5, 2.5]", ["1.5", "1.7"], ["2.5", "2.7"]);
  merges(
    "records without an id",
    '[{"host":"a","port":1,"tls":0}]',
    ['"port":1', '"port":2'],
    ['"tls":0', '"tls":1'],
  );
  merges(
    "a record moved to another list, and edited",
    '{"todo":[{"id":"t1","n":1}],"done":[]}',
    '{"todo":[],"done":[{"id":"t1","n":1}]}',
    ['"n":1', '"n":2'],
    '{"todo":[],"done":[{"id":"t1","n":2}]}',
  );
  conflicts(
    "a key renamed to one that is added",
    '{"user name":"a","x":1}',
    ["user name", "username"],
    ["1}", '1,"username":"b"}'],
  );
  conflicts("numbers swapped, and one edited", "[1, 2]", "[2, 1]", "[1, 3]");
  conflicts(
    "a key deleted, and its comment edited",
    settings,
    ['  // About a\n  "a": 1, // one\n', ""],
    ["About", "On"],
    'key "a"',
  );
  conflicts(
    "one id added twice",
    '[{"id":1}]',
    '[{"id":1},{"id":2,"a":1}]',
    '[{"id":2,"a":2},{"id":1}]',
    'item "2"',
  );
  conflicts("a key renamed, and edited", '{"a":{"x":1}}', ['"a"', '"b"'], ["1", "2"]);
  conflicts(
    "a side that does not parse",
    '{\n"a": 1,\n"b": 2\n}\n',
    ["1,", "1"],
    ["2", "3"],
    "the whole file",
  );
});

describe("JSON Lines", () => {
  const { merges, conflicts } = casesFor("events.jsonl");
  const event = '{"event":"ran","by":"a"}\n';
  merges("the same event twice", event, event + event, event + event, event + event + event);
  merges("two fields of a record", '{"id":1,"a":1,"b":1}\n', ['"a":1', '"a":2'], ['"b":1', '"b":2']);
  conflicts("one id twice", '{"id":1}\n', '{"id":1}\n{"id":2,"a":1}\n', '{"id":1}\n{"id":2,"a":2}\n');
});

describe("YAML", () => {
  const { merges, conflicts } = casesFor("c.yaml");
  const config =
    "# Head\n---\nbase: &b\n  x: 1 # one\n# Web\nweb:\n  <<: *b\n  ports:\n    - 80\n  tags: [a, 'b']\n  run: |\n    make\n    test\n  env:\nend: {k: }\n# Tail\n";
  merges("a value and its comment", config, ["x: 1", "x: 2"], ["one", "uno"]);
  merges("comments", config, ["Web", "Site", "Head", "Top"], ["Tail", "End", "80", "81"]);
  merges(
    "two items",
    config,
    ["80\n", "80\n    - 81\n"],
    ["80\n", "80\n    - 82\n"],
    ["80\n", "80\n    - 81\n    - 82\n"],
  );
  merges("two items in brackets", config, ["'b']", "'b', c]"], ["'b']", "'b', d]"], ["'b']", "'b', c, d]"]);
  merges("lines of a script", config, ["make", "make all"], ["test", "test -v"]);
  merges(
    "an empty key filled by both",
    config,
    ["env:\n", "env:\n    a: 1\n"],
    ["env:\n", "env:\n    b: 2\n"],
    ["env:\n", "env:\n    a: 1\n    b: 2\n"],
  );
  merges(
    "a key stays in its block",
    "dev:\n  a: 1\n",
    "dev:\n  a: 1\nprod:\n  a: 2\n",
    "dev:\n  a: 1\n  b: 3\n",
    "dev:\n  a: 1\n  b: 3\nprod:\n  a: 2\n",
  );
  merges("quoted anew, and edited", "a: x\nb: 1\n", "a: 'x'\nb: 2\n", "a: y\nb: 1\n", "a: y\nb: 2\n");
  merges(
    "indented anew, and added to",
    "l:\n  - a: 1\n    b: 2\n",
    "l:\n- a: 1\n  b: 2\n",
    "l:\n  - a: 1\n    b: 2\n  - a: 3\n    b: 4\n",
    "l:\n- a: 1\n  b: 2\n- a: 3\n  b: 4\n",
  );
  merges(
    "indented anew, and a key added",
    "m:\n  a: 1\n",
    "m:\n    a: 1\n",
    "m:\n  a: 1\n  b:\n    c: 2\n",
    "m:\n    a: 1\n    b:\n      c: 2\n",
  );
  merges("a record's first key deleted", "- a: 1\n  name: x\n  b: 2\n", ["a: 1\n  ", ""], ["b: 2", "b: 3"]);
  const object = (kind, n) => `kind: ${kind}\nmetadata:\n  name: web\nn: ${n}\n`;
  merges(
    "documents swapped, one edited",
    `${object("A", 1)}---\n${object("B", 1)}`,
    `${object("B", 1)}---\n${object("A", 1)}`,
    ["n: 1", "n: 2"],
    `${object("B", 1)}---\n${object("A", 2)}`,
  );
  merges(
    "a document added, the first edited",
    "a: 1\nb: 1\n",
    "a: 2\nb: 1\n---\nc: 1\n",
    ["b: 1", "b: 2"],
    "a: 2\nb: 2\n---\nc: 1\n",
  );
  merges("a template, by line", "a: {{ x }} y\nb: 1\n", ["x", "z"], ["1", "2"]);
  conflicts("a value", config, ["x: 1", "x: 2"], ["x: 1", "x: 3"], 'key "base.x"');
  conflicts(
    "an empty line added to a text that is deleted",
    "a: |\n  one\n  two\nb: 1\n",
    ["one\n", "one\n\n"],
    "b: 1\n",
  );
  conflicts("a number made a string, and edited", "a: 1\n", "a: '1'\n", "a: 2\n");
  conflicts("a block made a value, and added to", "a:\n  b: 1\n", "a: off\n", "a:\n  b: 1\n  c: 2\n");
});

describe("TOML", () => {
  const { merges, conflicts } = casesFor("pyproject.toml");
  const project =
    '# Top\nv = 1\n\n[project] # main\ndeps = [\n  "a", # first\n]\ntext = """\n[not.a.table]\n"""\ngrid = [\n[1],\n]\nt = { a = 1, b = 2 }\n\n# Bins\n[[bin]]\nname = "x"\n[bin.env]\nk = 1\n';
  merges(
    "two dependencies",
    project,
    ["first\n", 'first\n  "b",\n'],
    ["first\n", 'first\n  "c",\n'],
    ["first\n", 'first\n  "b",\n  "c",\n'],
  );
  merges("an inline table", project, ["a = 1,", "a = 3,"], ["b = 2", "b = 4"]);
  merges("a record's own table", project, ["k = 1", "k = 2"], ['"x"\n', '"x"\npath = "p"\n']);
  merges(
    "a key stays in its table",
    "[a]\nx = 1\n",
    "[a]\nx = 1\n\n[b]\nx = 2\n",
    "[a]\nx = 1\ny = 3\n",
    "[a]\nx = 1\ny = 3\n\n[b]\nx = 2\n",
  );
  merges(
    "a key stays above the tables",
    "x = 1\n",
    "x = 1\n\n[b]\nx = 2\n",
    "x = 1\ny = 3\n",
    "x = 1\ny = 3\n\n[b]\nx = 2\n",
  );
  merges(
    "two first records",
    "x = 1\n",
    'x = 1\n\n[[r]]\nname = "a"\n',
    'x = 1\n\n[[r]]\nname = "b"\n',
    'x = 1\n\n[[r]]\nname = "a"\n\n[[r]]\nname = "b"\n',
  );
  conflicts(
    "a table deleted, and added to",
    "[a]\nx = 1\n[b]\nx = 2\n",
    "[a]\nx = 1\n",
    ["2\n", "2\ny = 3\n"],
    'key "b"',
  );
  conflicts("one name as a key and a table", "x = 1\n", "x = 1\na = 2\n", "x = 1\n[a]\nb = 1\n", 'key "a"');
});

describe("notebooks", () => {
  const { merges, conflicts } = casesFor("n.ipynb");
  const cell = (id, source, count = null, printed = undefined) => ({
    cell_type: "code",
    execution_count: count,
    id,
    metadata: {},
    outputs: printed ? [{ name: "stdout", output_type: "stream", text: [printed] }] : [],
    source: source.split(/(?<=\n)/),
  });
  const book = (...cells) =>
    `${JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
  const ran = book(cell("a", "x = 1\ny = 2", 1, "3"));
  merges(
    "run by one, edited by the other",
    ran,
    book(cell("a", "x = 1\ny = 2", 7, "three")),
    book(cell("a", "x = 5\ny = 2", 2, "7")),
    book(cell("a", "x = 5\ny = 2", 2, "7")),
  );
  merges(
    "run by one, edited and not run by the other",
    ran,
    book(cell("a", "x = 1\ny = 2", 7, "three")),
    book(cell("a", "x = 5\ny = 2", 1, "3")),
    book(cell("a", "x = 5\ny = 2", 1, "3")),
  );
  merges(
    "run by both",
    ran,
    book(cell("a", "x = 1\ny = 2", 1, "3!")),
    book(cell("a", "x = 1\ny = 2", 9, "3?")),
    book(cell("a", "x = 1\ny = 2", 1, "3!")),
  );
  merges(
    "edited by both, so that no output fits",
    ran,
    book(cell("a", "x = 5\ny = 2", 2, "7")),
    book(cell("a", "x = 1\ny = 2\nz = 3", 3, "6")),
    book(cell("a", "x = 5\ny = 2\nz = 3")),
  );
  merges(
    "deleted, and run",
    book(cell("a", "x"), cell("b", "y")),
    book(cell("b", "y")),
    book(cell("a", "x", 1, "1"), cell("b", "y")),
    book(cell("b", "y")),
  );
  merges(
    "without ids",
    book(cell(undefined, "load(data)"), cell(undefined, "plot(1)\nshow()")),
    book(cell(undefined, "new"), cell(undefined, "load(data)"), cell(undefined, "plot(2)\nshow()")),
    ["show()", "save()"],
    book(cell(undefined, "new"), cell(undefined, "load(data)"), cell(undefined, "plot(2)\nsave()")),
  );
  merges(
    "escapes stay",
    book(cell("a", "x = 1\n# café\ny = 2")).replace("é", "\\u00e9"),
    ["x = 1", "x = 3"],
    ["y = 2", "y = 4"],
  );
  merges(
    "cells of another shape",
    '{"cells":[[{"id":"abc","a":1,"b":1}]]}',
    ['"a":1', '"a":2'],
    ['"b":1', '"b":2'],
  );
  conflicts("one line", ran, ["x = 1", "x = 2"], ["x = 1", "x = 3"], 'cell "a", line 1');
  conflicts(
    "deleted, and edited",
    book(cell("a", "x"), cell("b", "y")),
    book(cell("b", "y")),
    ['"x"', '"z"'],
    'cell "a"',
  );
});
