import { casesFor } from "../../../test/support/merging.ts";

const { merges, conflicts } = casesFor("m.py");
const module =
  "import os\n\n@cached\ndef load(path):\n    check(path)\n    return None\n\ndef save(path):\n    check(path)\n    return None\n";
const [load, save] = [
  "@cached\ndef load(path):\n    check(path)\n    return None\n",
  "def save(path):\n    check(path)\n    return None\n",
];

merges("a signature, and the body", module, ["load(path)", "load(path, mode)"], ["return None", "return 1"]);
merges(
  "functions swapped, one edited",
  module,
  `import os\n\n${save}\n${load}`,
  ["return None", "return 1"],
  `import os\n\n${save}\n${load.replace("None", "1")}`,
);
merges(
  "a function added, and a line to the one above",
  module,
  [save, `${save}\ndef drop():\n    pass\n`],
  [save, `${save}    log()\n`],
  [save, `${save}    log()\n\ndef drop():\n    pass\n`],
);
merges("an empty line added", module, ["import os\n", "import os\n\n"], ["cached", "pure"]);
merges("braces", "if (a) {\n  b();\n} else {\n  c();\n}\n", ["b()", "b(1)"], ["c()", "c(2)"]);
merges(
  "a key stays in its section",
  "[a]\nx = 1\n",
  "[a]\nx = 1\n[b]\nx = 2\n",
  "[a]\nx = 1\ny = 3\n",
  "[a]\nx = 1\ny = 3\n[b]\nx = 2\n",
);
conflicts(
  "a function replaced by its like, and edited",
  module,
  ["def save", "def drop"],
  [save, save.replace("None", "1")],
);
conflicts(
  "one function added at two places",
  module,
  ["@cached", "def f():\n    a()\n\n@cached"],
  `${module}\ndef f(x):\n    b()\n`,
);
conflicts("one setting added at two places", "a=1\nb=2\n", "port=1\na=1\nb=2\n", "a=1\nb=2\nport=2\n");
conflicts(
  "a body indented, and added to",
  "def f():\n    a()\n    b()\n",
  "def f():\n    if x:\n        a()\n        b()\n",
  ["a()\n", "a()\n    c()\n"],
);
conflicts("a line added after one that is deleted", "FROM a\nRUN x\nFROM b\nRUN y\n", "FROM a\nRUN x\n", [
  "y\n",
  "y\nRUN z\n",
]);
conflicts(
  "a record that lost its name",
  "user ann\nrole read\nuser bob\nrole admin\n",
  "user ann\nrole admin\n",
  ["admin", "none"],
);

const entries = Array.from({ length: 8000 }, (_, n) => `@article{key${n},\n  year = ${n},\n}\n`).join("");
merges("thousands of entries that start like decorators", entries, ["= 7,", "= 70,"], ["= 9,", "= 90,"]);
