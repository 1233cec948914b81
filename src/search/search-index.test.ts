import { createHash } from "node:crypto";
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import Database from "libsql";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { term, wordCode } from "./find/words.ts";
import { SearchEngine } from "./search-engine.ts";
import { MAX_LINE_BYTES, textName, textPath } from "./store/text-files.ts";

const root = mkdtempSync(join(tmpdir(), "cairn-search-"));
const engine = new SearchEngine();
afterAll(async () => {
  await engine.close();
  rmSync(root, { recursive: true });
});

const newFolder = () => mkdtempSync(join(root, "index-"));
const source = (path, text, more = {}) => ({
  path,
  key: text,
  paged: path.endsWith(".pdf"),
  open: async () => (path.endsWith(".md") ? text : Readable.from([Buffer.from(text)])),
  ...more,
});
const sources = (files) => Object.entries(files).map(([path, text]) => source(path, text));
/** Enough to fill two batches, so that the writer has stored some before it is given the next source. */
const halfway = Array.from({ length: 1000 }, (_, at) => source(`b${at}.md`, `halfway ${at}`));
const refuse = () => Promise.reject(new Error("unreadable"));

async function change(index, put, remove = []) {
  const since = (await index.position()).seq;
  await index.update({ since, seq: since + 1, batches: [{ put, remove }] });
}

async function indexOf(files, dir = newFolder(), owner = engine) {
  const index = owner.index(dir);
  await change(index, sources(files));
  return index;
}

const grepPaths = async (index, pattern, more = {}) =>
  (await index.grep({ pattern, ...more })).matches.map(({ path }) => path);
const findPaths = async (index, question, more = {}) =>
  (await index.find({ question, ...more })).results.map(({ path }) => path);
const bytesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, "latin1"))
    .join("\n");

describe("update", () => {
  test("a rename or copy does not read the text again", async () => {
    const index = await indexOf({ "a.md": "walrus" });
    await change(
      index,
      ["b.md", "tusk.md"].map((path) => source(path, "walrus", { open: refuse })),
      ["a.md"],
    );
    expect(await grepPaths(index, "walrus")).toEqual(["b.md", "tusk.md"]);
    expect(await findPaths(index, "walrus tusk")).toEqual(["tusk.md", "b.md"]);
  });

  test("a failed update leaves no trace", async () => {
    const dir = newFolder();
    const index = await indexOf({ "a.md": "old" }, dir);
    const put = [...halfway, source("c.md", "never", { open: refuse })];
    await expect(change(index, put, ["a.md"])).rejects.toMatchObject({
      code: "failed",
      message: "unreadable",
    });
    expect([(await index.position()).seq, await grepPaths(index, ".")]).toEqual([1, ["a.md"]]);
    expect(bytesIn(dir)).not.toContain("halfway");
  });

  test("an update is unseen while it runs, and undone if its process is killed", async () => {
    const [dir, own] = [newFolder(), new SearchEngine()];
    const index = await indexOf({ "a.md": "old" }, dir, own);
    let seen = [];
    const open = async () => {
      seen = await grepPaths(index, ".");
      await own.close();
      return Readable.from(["late"]);
    };
    const put = [...halfway, source("c.md", "late", { open })];
    await expect(change(index, put, ["a.md"])).rejects.toMatchObject({ code: "unavailable" });
    const after = engine.index(dir);
    expect([seen, (await after.position()).seq, await grepPaths(after, ".")]).toEqual([
      ["a.md"],
      1,
      ["a.md"],
    ]);
    expect(bytesIn(dir)).not.toContain("halfway");
  });

  test.each([0, 300])(
    "removed text, its name and its terms leave the folder, with %i others",
    async (count) => {
      const others = Array.from({ length: count }, (_, at) => source(`${at}.md`, `note ${at}`));
      const dir = newFolder();
      const index = await indexOf({ "kept.md": "plain", "hushhush.md": "zanzibar" }, dir);
      const traces = ["zanzibar", "hushhush", term("", wordCode("zanzibar")).slice(2)];
      const left = () => traces.filter((trace) => bytesIn(dir).includes(trace));
      await change(index, others);
      expect(await findPaths(index, "zanzibar")).toEqual(["hushhush.md"]);
      expect(left()).toEqual(traces);
      await change(index, [], ["hushhush.md", ...others.map(({ path }) => path)]);
      expect(left()).toEqual([]);
    },
  );

  test("terms that a kill cut short are added later, but not those of what was removed meanwhile", async () => {
    const [dir, own] = [newFolder(), new SearchEngine()];
    await change(own.index(dir), [...halfway, source("hushhush.md", "zanzibar"), source("z.md", "otter")]);
    await own.close();
    const index = engine.index(dir);
    expect(await grepPaths(index, "zanzibar|otter")).toEqual(["hushhush.md", "z.md"]);
    await change(index, [], ["hushhush.md"]);
    expect(await findPaths(index, "zanzibar otter")).toEqual(["z.md"]);
    expect(bytesIn(dir)).not.toMatch(/zanzibar|hushhush/);
  });

  test("a writer that ended for being idle is replaced", async () => {
    const [dir, own] = [newFolder(), new SearchEngine(undefined, 0)];
    onTestFinished(() => own.close());
    const index = await indexOf({ "a.md": "old otter" }, dir, own);
    const stray = textPath(dir, "stray");
    writeFileSync(stray, "");
    await expect.poll(() => own.writer.isRunning, { timeout: 30_000 }).toBe(false);
    await change(index, sources({ "b.md": "new otter" }), ["a.md"]);
    expect(await findPaths(index, "otter")).toEqual(["b.md"]);
    // The successor did not look through the folder again.
    expect(existsSync(stray)).toBe(true);
  });

  test("find sees one version of a file that keeps changing", async () => {
    const index = await indexOf({ "a.md": "otter 0" });
    const rounds = Array.from({ length: 20 }, (_, at) => [
      index.update({
        since: at + 1,
        seq: at + 2,
        batches: [{ put: [source("a.md", `otter ${at + 1}`)], remove: [] }],
      }),
      findPaths(index, "otter"),
    ]);
    expect(await Promise.all(rounds.flat())).toEqual(rounds.flatMap(() => [undefined, ["a.md"]]));
  });

  test("a text lost before it has terms makes find fail, not miss it", async () => {
    const dir = newFolder();
    const index = engine.index(dir);
    const lost = source("a.md", "otter");
    const open = async () => {
      rmSync(textPath(dir, textName(lost)));
      return "late";
    };
    await change(index, [lost, ...halfway, source("z.md", "late", { open })]);
    await expect(findPaths(index, "otter")).rejects.toMatchObject({ code: "stale-base" });
  });

  test("a deleted cache refuses to carry on, and is rebuilt", async () => {
    const dir = newFolder();
    const index = await indexOf({ "a.md": "old" }, dir);
    expect(await findPaths(index, "old")).toEqual(["a.md"]);
    rmSync(dir, { recursive: true });
    await expect(
      index.update({ since: 1, seq: 2, batches: [{ put: [], remove: [] }] }),
    ).rejects.toMatchObject({
      code: "stale-base",
    });
    await change(index, sources({ "b.md": "old" }));
    expect([(await index.position()).seq, await findPaths(index, "old")]).toEqual([1, ["b.md"]]);
  });

  test.each([
    ["another format", (dir) => new Database(join(dir, "index.db")).exec("PRAGMA user_version = 999")],
    ["a damaged database", (dir) => writeFileSync(join(dir, "index.db"), "rubbish".repeat(999))],
    ["a cut text", (dir) => truncateSync(join(dir, "texts", readdirSync(join(dir, "texts"))[0]))],
  ])("a cache with %s starts again from nothing", async (_, damage) => {
    const [dir, own] = [newFolder(), new SearchEngine()];
    await indexOf({ "a.md": "old" }, dir, own);
    await own.close();
    damage(dir);
    expect((await engine.index(dir).position()).seq).toBe(0);
    expect(await grepPaths(await indexOf({ "b.md": "old" }, dir), "old")).toEqual(["b.md"]);
  });

  test("a long text that grows keeps its row, and ends with the terms of a fresh index", async () => {
    const word = fc.constantFrom(
      "red ",
      "fox",
      "es ",
      "2020 ",
      "2021 ",
      "狐",
      "狸",
      "\n",
      "rare ".repeat(300),
    );
    const endings = fc.sample(fc.array(word, { minLength: 1, maxLength: 9 }), { seed: 3, numRuns: 12 });
    const [dir, freshDir] = [newFolder(), newFolder()];
    let text = "All is well with the otter.\n".repeat(2500);
    const index = await indexOf({ "a.log": text }, dir);
    for (const [at, ending] of endings.entries()) {
      if (at % 3 !== 2) await index.find({ question: "otter" });
      text += ending.join("");
      await change(index, sources({ "a.log": text }));
    }
    const fresh = await indexOf({ "a.log": text }, freshDir);
    const query = { question: "red fox 狐狸 2020" };
    expect(await index.find(query)).toEqual(await fresh.find(query));
    const rowsIn = (folder) => {
      const database = new Database(join(folder, "index.db"));
      database.exec("CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, text_terms, row)");
      return ["* FROM texts", "parts, opening, hex(words) FROM analyses", "term, doc FROM vocabulary"].map(
        (rows) => database.prepare(`SELECT ${rows}`).all(),
      );
    };
    expect(rowsIn(dir)).toEqual(rowsIn(freshDir));
    expect(readdirSync(textPath(dir))).toHaveLength(1);
    await change(index, sources({ "a.log": `${text}walrus` }));
    await change(index, sources({ "a.log": text.replaceAll("otter", "heron") }));
    expect(rowsIn(dir)[2]).toEqual([]);
  });

  test("any series of updates answers as a fresh index does", async () => {
    const path = fc.constantFrom("red.md", "b/fox.md", "b/2020.md", "d.pdf");
    const text = fc.constantFrom("", "red fox", "fox\nfox 2020", "[page 1]\nred\n[page 2]\n狐狸");
    const step = fc.tuple(fc.array(fc.tuple(path, text), { maxLength: 4 }), fc.array(path, { maxLength: 3 }));
    const answers = (index) =>
      Promise.all([index.keys(), index.grep({ pattern: "." }), index.find({ question: "red fox 狐狸" })]);
    const property = fc.asyncProperty(fc.array(step, { maxLength: 6 }), async (steps) => {
      const [index, files] = [engine.index(newFolder()), {}];
      for (const [put, remove] of steps) {
        await change(
          index,
          put.map(([name, content]) => source(name, content)),
          remove,
        );
        for (const name of remove) delete files[name];
        Object.assign(files, Object.fromEntries(put));
      }
      expect(await answers(index)).toEqual(await answers(await indexOf(files)));
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});

describe("grep", () => {
  test("names the source, page and line", async () => {
    const text = "[page 1]\nintro\n[page 2]\nTotal 5\n";
    const marked = "\ufeffTotal 6\r\n\0\r\n";
    const index = await indexOf({ "r.pdf": text, "n.md": text, "w.txt": marked, "x.md": `${marked} ` });
    expect((await index.grep({ pattern: "^total \\d$", ignoreCase: true })).matches).toEqual([
      { path: "n.md", line: 4, text: "Total 5" },
      { path: "r.pdf", page: 2, line: 4, text: "Total 5" },
      { path: "w.txt", line: 1, text: "Total 6" },
      { path: "x.md", line: 1, text: "Total 6" },
    ]);
  });

  test("an empty match at the end of a last line that has no line feed is a match", async () => {
    const index = await indexOf({ "a.md": "one\n2" });
    expect((await index.grep({ pattern: "$" })).matches.map(({ text }) => text)).toEqual(["one", "2"]);
  });

  test("keeps to paths and the limit, in path order", async () => {
    const padding = "-\n".repeat(2 ** 21);
    const index = await indexOf({ "b/2": `x2\n${padding}`, bb: "x3", "b/1": `${padding}x1`, a: "x0" });
    expect(await grepPaths(index, "x")).toEqual(["a", "b/1", "b/2", "bb"]);
    expect(await grepPaths(index, "x", { paths: ["b/", "a"] })).toEqual(["a", "b/1", "b/2"]);
    expect(await index.grep({ pattern: "x", limit: 3 })).toMatchObject({
      truncated: true,
      matches: { length: 3 },
    });
    expect(await index.grep({ pattern: "x", limit: 4 })).toMatchObject({ truncated: false });
  });

  test("finds the same in bundled texts, and a removed text leaves its bundle", async () => {
    const dir = newFolder();
    const special = { "m1.md": "Zanzibar", "m2.md": "café\r", "m3.md": "", "m4.md": "x\n\ny's\n" };
    const json = Array.from({ length: 70 }, (_, at) => source(`j${at}.md`, `{"a": "caf\\u00e9${at}"}`));
    const index = engine.index(dir);
    await change(index, [...halfway.slice(0, 500), ...sources(special), ...json, ...halfway.slice(500)]);
    await index.find({ question: "all is bundled" });
    expect(readdirSync(textPath(dir))).toHaveLength(1074 + 15 + 1);
    const patterns = [
      "^zanzibar$",
      "\\Azanzibar",
      "(?-m)^zanzibar",
      "café$",
      "café7",
      "^$",
      "y’s",
      "y 99$",
      "none",
    ];
    // So few files are searched without their bundles.
    const few = ["b99.md", "b499.md", ...Object.keys(special), ...json.map(({ path }) => path)];
    const check = async () => {
      for (const pattern of patterns) {
        const query = { pattern, ignoreCase: true, after: 1 };
        expect(await index.grep(query), pattern).toEqual(await index.grep({ ...query, paths: few }));
      }
    };
    await check();
    expect(await grepPaths(index, "Zanzibar|café7")).toEqual(["j7.md", "m1.md"]);
    await change(index, sources({ "b499.md": "y 99" }), ["m1.md"]);
    expect(bytesIn(dir)).not.toMatch(/Zanzibar|halfway 499/);
    await check();
    await index.find({ question: "all is bundled again" });
    await check();
    // A text whose bundle has no match is not opened.
    rmSync(textPath(dir, textName(halfway[0])));
    expect(await grepPaths(index, "café$")).toEqual(["m2.md"]);
  });

  test("takes a pattern as text, never as a flag", async () => {
    const index = await indexOf({ a: "--version", b: "$(a.b)" });
    expect(await grepPaths(index, "--version")).toEqual(["a"]);
    expect(await grepPaths(index, "$(a.b)", { fixed: true })).toEqual(["b"]);
  });

  test.each(["(", "(a)\\1", "a\nb", "\0", "", "(\\w{999}){999}", "( (os error 2)"])(
    "refuses %j",
    async (pattern) => {
      await expect(engine.index(newFolder()).grep({ pattern })).rejects.toMatchObject({ code: "invalid" });
    },
  );

  test("cuts a long line around the match, and counts it as one line", async () => {
    const filler = "é".repeat(MAX_LINE_BYTES / 2 - 2);
    const index = await indexOf({ log: `${filler}.needle${filler}needle${filler}\nneedle` });
    const { matches } = await index.grep({ pattern: "needle", limit: 2 });
    expect(matches.map(({ line }) => line)).toEqual([1, 2]);
    expect(matches[0].text).toMatch(/^…é+\.needleé{9,500}…$/);
  });
});

describe("find", () => {
  const HASH = "9fceb02d0ae598e95dc970b74767f19372d61af8";
  const report = (name) =>
    `[page 1]\n${name}\n[page 2]\nWe keep bees.\n[page 3]\nHoney harvest\nJars 120 340\n`;
  const reports = {
    ...Object.fromEntries([..."abcdefgh"].map((name) => [`other/${name}.pdf`, report("Report")])),
    "ACMECORP_2021.pdf": report("Report"),
    "ACMECORP_2022.pdf": report("Report"),
    "ACMECORP_2022Q2.pdf": report("Report"),
    "ACMECORP_2022-07-01.pdf": report("Report"),
    "Blue River Farms/FY20/report.pdf": report("Report"),
    "Blue River Farms/FY22/report.pdf": report("Report"),
    "scan-a.pdf": report("Zenith Apiary 2019"),
    "scan-b.pdf": report("Zenith Apiary 2022"),
  };

  test.each([
    ["What was Acme Corp's honey harvest in FY21?", "ACMECORP_2021.pdf"],
    ["How did the harvest of Acme change from FY2021 to FY2022?", "ACMECORP_2022.pdf"],
    ["harvest of acme corp in the second quarter of 2022", "ACMECORP_2022Q2.pdf"],
    ["harvest of Acme in 2Q22", "ACMECORP_2022Q2.pdf"],
    ["Acme's harvest on 1st July 2022", "ACMECORP_2022-07-01.pdf"],
    ["harvest of BLUERIVER in 2020", "Blue River Farms/FY20/report.pdf"],
    ["harvest of BRF", "Blue River Farms/FY22/report.pdf"],
    ["honey harvest in jars of Zenith in 2019", "scan-a.pdf"],
  ])("%s", async (question, path) => {
    const { results } = await (await indexOf(reports)).find({ question });
    expect(results[0].path).toBe(path);
    expect(results[0].passages[0]).toEqual({ page: 3, text: "Honey harvest\nJars 120 340" });
  });

  test.each([
    ["北京的预算是多少", "今年北京办公室的预算增加了。", "京都以北的算法预览。"],
    ["東京の会議", "来週、東京で会議があります。", "京都の東にある議会。"],
    ["예산은 얼마", "올해 예산을 늘렸다", "산에서 예를 들었다"],
    ["งบประมาณ", "เพิ่มงบประมาณปีนี้", "ประชุมพรุ่งนี้"],
    ["договоры", "Мы довольны договором", "Мы довольны погодой"],
    ["Rechnungen STRASSE", "Die Rechnung für die Straße", "Die Katze"],
    ["resume cafe", "RÉSUMÉS du cafe\u0301", "rien"],
    ["hiring policies", "Our policy: we hired two.", "Our plan"],
    ["red panda", "a red panda sat on a wall", "a panda sat on a red wall"],
    [HASH, `Fixed in ${HASH}.`, `Fixed in ${[...HASH].reverse().join("")}.`],
    [HASH.slice(0, 7), `Fixed in ${HASH}.`, "Fixed in 9."],
    ["signer", "src/main/java/S3Client/Http2Transport/OAuth2TokenRefreshHandler/Signer", "sign"],
    ["minutes", "/srv/2021/team4/q3/week12/day5/room7/v2/draft9/part1/copy3/minutes", "hours"],
    ["1250000", "It costs 1,250,000 euros.", "It costs 250,000 or 1 euro."],
    ["1250000", "Es kostet 1.250.000 Euro.", "Es kostet 250.000 oder 1 Euro."],
    ["1,250,000", "price: 1250000", "1 or 250 or 000"],
    ["250", "7,250,300", "7,25,300"],
    ["net revenue", "const netRevenue = 5", "const revenueOfNet = 5"],
    ["netRevenue", "Our net revenue rose", "Our costs rose"],
    ["javascript", "Written in JavaScript", "Written in Java"],
    ["Zürich rent", String.raw`{"a": "Z\u00fcrich\nrent"}`, "rent"],
    ["What was capex?", "Purchases of property 40", "Purchases of stock 40"],
    ["What are the risks?", "The risks", "Accounts receivable"],
    ["Who is the CFO?", "Ana, Chief Financial Officer", "Bo, Chief Medical Officer"],
    ['"NEAR(a b)" OR * -x:\0', "near", "far"],
  ])("understands %j", async (question, right, wrong) => {
    const index = await indexOf({ "1.md": wrong, "2.md": right });
    expect((await findPaths(index, question))[0]).toBe("2.md");
  });

  const numbered = (count, row) => Array.from({ length: count }, (_, at) => row(at)).join("\n");
  test.each([
    [
      "r.pdf",
      "[page 1]\nWe sell jam.\nSales (in tonnes)\n\t2024\t2023\nFruit:\n",
      "\t",
      "Sales (in tonnes)\n\t2024\t2023\n",
      90,
    ],
    [
      "two.pdf",
      "[page 1]\nTown\tShops\nRome\t4\nJam\nKind\tMade\tSold\n",
      "\t",
      "Jam\nKind\tMade\tSold\n",
      90,
    ],
    ["word.pdf", "Town | Shops\nRome | 4\nJam\nKind | Made | Sold\n", " | ", "Jam\nKind | Made | Sold\n", 90],
    ["sheet.pdf", "[sheet 1]\nKind | Made | Sold\n", " | ", "Kind | Made | Sold\n", 3000],
    ["t.md", "Some words.\n\nKind | Made | Sold\n--- | --- | ---\n", " | ", "Kind | Made | Sold\n", 200],
    ["t.csv", "Kind,Made,Sold\n", ",", "Kind,Made,Sold\n", 3000],
  ])("a row of %s comes whole, under its header", async (path, top, gap, header, count) => {
    const rows = (from) => numbered(count, (at) => [`Plum ${from + at}`, 10, 20].join(gap));
    const row = ["Quince", 77, 88].join(gap);
    const index = await indexOf({ [path]: `${top}${rows(0)}\n${row}\n${rows(count)}\n` });
    const [{ text }] = (await index.find({ question: "quince" })).results[0].passages;
    expect(text.slice(0, header.length + row.length + 1)).toBe(`${header}${row}\n`);
  });

  test("a passage goes on past its match, and as many are given as were asked for", async () => {
    const filler = numbered(12, () => "Nothing of note is said in this line, which only fills the page.");
    const page = (at) =>
      `[page ${at + 1}]\n${filler}\nThe rent for the year came to\n4,200 euros.\n${filler}`;
    const index = await indexOf({ "a.pdf": numbered(9, page) });
    const passagesOf = async (passages) =>
      (await index.find({ question: "rent", passages })).results[0].passages;
    expect((await passagesOf(1))[0].text).toContain("came to\n4,200 euros.");
    expect((await Promise.all([0, undefined, 8].map(passagesOf))).map(({ length }) => length)).toEqual([
      0, 5, 8,
    ]);
  });

  test("a measure leads to the statement that has its figures", async () => {
    const pages = [
      "The ratio of staff is quick to change.",
      "Statements of Financial Position\nTotal current assets\t90\nTotal current liabilities\t60",
    ];
    const index = await indexOf({ "a.pdf": numbered(2, (at) => `[page ${at + 1}]\n${pages[at]}`) });
    expect((await index.find({ question: "What was the quick ratio?" })).results[0].passages[0].page).toBe(2);
  });

  test("base64 is no source of words", async () => {
    const base64 = createHash("sha384").update("seed").digest("base64");
    const index = await indexOf({ "a.md": `walrus ${base64}/otter/${base64}` });
    expect([await findPaths(index, "walrus"), await findPaths(index, "otter")]).toEqual([["a.md"], []]);
  });

  test("gives titles and short passages, within paths, and nothing for no match", async () => {
    const index = await indexOf({ "b/otter.md": "otter" });
    const long = `${"Nothing here. ".repeat(3000)}The otter swims. ${"Nothing here. ".repeat(3000)}`;
    await change(index, [source("a/long.md", long, { title: "Rivers" })]);
    expect((await index.find({ question: "otters", paths: ["a"] })).results).toEqual([
      {
        path: "a/long.md",
        title: "Rivers",
        passages: [{ text: expect.stringMatching(/^(?=.*otter).{9,700}$/) }],
      },
    ]);
    expect(await findPaths(index, "river")).toEqual(["a/long.md"]);
    expect(await findPaths(index, "giraffe?")).toEqual([]);
    await expect(index.find({ question: "otter", limit: 0 })).rejects.toMatchObject({ code: "invalid" });
  });
});
