// Large files in each format, with scattered edits on both sides and their right merge.

const sentence = (n, value) => `Figure ${n} of the report came to ${value} in the spring.`;

/** Each prints record `n` with two values, and has what goes around the records. */
export const LARGE_FORMATS = {
  CSV: { path: "t.csv", head: "id,name,first,second\n", print: (n, a, b) => `${n},name ${n},${a},${b}\n` },
  "Markdown sections": {
    path: "s.md",
    print: (n, a, b) => `## Part ${n}\n\n${sentence(n, a)} Nobody minds.\n\n- Check ${n}: ${b}\n\n`,
  },
  "Markdown list": {
    path: "l.md",
    head: "# Log\n\n",
    print: (n, a, b) => `- ${sentence(n, a)}\n- Check ${n}: ${b}\n`,
  },
  "Plain text": {
    path: "p.txt",
    print: (n, a, b) => `${sentence(n, a)} Nobody minds. Check ${n} gave ${b}.\n\n`,
  },
  JSON: {
    path: "r.json",
    head: '{\n"rows": [\n',
    tail: "  null\n]\n}\n",
    print: (n, a, b) => `  {\n    "id": "r${n}",\n    "first": ${a},\n    "second": ${b}\n  },\n`,
  },
  JSONL: {
    path: "r.jsonl",
    print: (n, a, b) => `{"id": "r${n}", "name": "name ${n}", "first": ${a}, "second": ${b}}\n`,
  },
  YAML: {
    path: "r.yaml",
    head: "rows:\n",
    print: (n, a, b) => `  - id: r${n}\n    name: name ${n}\n    first: ${a}\n    second: ${b}\n`,
  },
  TOML: {
    path: "r.toml",
    print: (n, a, b) => `[[rows]]\nid = "r${n}"\nname = "name ${n}"\nfirst = ${a}\nsecond = ${b}\n\n`,
  },
  Code: {
    path: "m.py",
    print: (n, a, b) =>
      `def step_${n}(state):\n    first(state, ${a})\n    check(state)\n    second(state, ${b})\n\n`,
  },
};

/** Each side edits one record in `every`, and they meet in one in six of those. */
export function largeCase(formatName, bytes, every = 100) {
  const { path, head = "", tail = "", print } = LARGE_FORMATS[formatName];
  const count = Math.ceil(bytes / print(bytes / 100, 1, 1).length);
  const version = (theirs, mine) => {
    const records = Array.from({ length: count }, (_, n) =>
      print(n + 10, theirs && n % every === 0 ? 7 : n % 3, mine && n % (every * 1.2) === 0 ? 8 : n % 2),
    );
    return Buffer.from(head + records.join("") + tail);
  };
  return {
    path,
    base: version(),
    theirs: version(true),
    mine: version(false, true),
    right: version(true, true),
  };
}
