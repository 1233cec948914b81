// Seeded edits of texts with thousands of lines. Both writers aim at the same few places, so that their edits meet.

const WORDS =
  "amber basil cedar delta ember fjord grove haven ivory juniper kelp lotus maple nectar onyx".split(" ");
const word = (n) => WORDS[n % WORDS.length];
const phrase = (n) => `${word(n)} ${word(n * 7 + (n >> 4))}`;

/** `line` writes record `n`, whose three editable values are `a`, `b` and `c`. */
export const SHAPES = {
  "a log": { path: "a.log", line: (n, a, b, c) => `t=${n} user${n * 13} ${phrase(n)} a=${a} b=${b} c=${c}` },
  "a log that repeats": {
    path: "a.log",
    line: (n, a, b, c) => (n % 3 ? `ping ${(n * n) % 41} ${a} ${b} ${c}` : `job${n} done ${a} ${b} ${c}`),
  },
  "a log of one line": { path: "a.log", line: (n, a, b, c) => `${n < 100_000 ? "tick" : n} ${a} ${b} ${c}` },
  "a table with ids": {
    path: "a.csv",
    head: ["id,name,a,b,c"],
    line: (n, a, b, c) => `${n},${phrase(n)} n${n},${a},${b},${c}`,
  },
  "a table with quoted line breaks": {
    path: "a.csv",
    head: ["Report", "sku;note;a;b;c"],
    line: (n, a, b, c) =>
      `S${n};${n % 5 ? word(n) : `"say ""hi""\nS${n + 1};x;0;0;0\n${word(n)}"`};${a};${b};${c}`,
  },
  "a table without keys": {
    path: "a.tsv",
    head: ["kind\tsize\ta\tb\tc"],
    line: (n, a, b, c) => `${word(n)}\t${(n * n) % 1009}\t${a}\t${b}\t${c}`,
  },
  records: {
    path: "a.jsonl",
    line: (n, a, b, c) => JSON.stringify({ id: `r${n}`, what: phrase(n), a, b, c }),
  },
};

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  (text) => Buffer.from(text.replaceAll("\n", "\r")),
  (text) => Buffer.from(text, "latin1"),
  (text) => Buffer.from(`\ufeff${text.replaceAll("é", "\u0a0a\u0100\u0a00")}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  (text) => Buffer.from(text.slice(0, -1)),
  (text) => Buffer.from(text.replace(/(é.*)\n/, "$1\r\n")),
];
const OPTIONS = [{}, {}, {}, { undo: true }, { winner: "mine" }, { winner: "mine", agree: true }];

export function longCase(shape, seed, { isPlain = false } = {}) {
  const { path, head = [], line } = SHAPES[shape];
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (all) => all[below(all.length)];
  const base = Array.from({ length: 3200 + below(1500) }, (_, n) => [n, 0, 0, n === 2900 ? "é" : 0]);
  const spots = [below(base.length), 2200 + below(1000), 2200 + below(1000), base.length - 1];
  const edited = (writer) => {
    const rows = base.map((row) => [...row]);
    const place = () => Math.min(below(3) ? pick(spots) + below(2) : below(rows.length), rows.length - 1);
    const fresh = () => [100_000 + below(6), below(2), 0, 0];
    const many = (count) => Array.from({ length: count }, (_, n) => [200_000 * writer + n, 0, 0, 0]);
    const edits = [
      () => rows.push(fresh()),
      () => rows.push(fresh()),
      () => rows.splice(place(), 0, fresh()),
      () => rows.splice(place(), 1 + below(2)),
      () => rows[place()].splice(1 + below(3), 1, writer),
      () => rows[place()].splice(writer, 1, pick([7, "ü"])),
      () => rows[place()].splice(0, 1, fresh()[0]),
      () => rows.splice(place(), 0, ...rows.splice(place(), 1)),
      () => rows.splice(place(), 0, ...rows.splice(place(), below(150))),
      () => rows.splice(place(), 0, [...pick(base)]),
      () => rows.push([pick(base)[0], writer, 0, 0]),
      () => rows.splice(pick([0, place()]), below(400)),
      () => rows.splice(pick([rows.length, place()]), 0, ...many(below(400))),
    ];
    for (let count = 1 + below(3); count > 0; count--) pick(edits)();
    return rows;
  };
  const encode = isPlain ? ENCODINGS[0] : pick([ENCODINGS[0], ...ENCODINGS]);
  const written = (rows) => encode(`${[...head, ...rows.map((row) => line(...row))].join("\n")}\n`);
  const sides = { base: written(base), theirs: written(edited(1)), mine: written(edited(2)) };
  return { path, sides, options: pick(OPTIONS) };
}
