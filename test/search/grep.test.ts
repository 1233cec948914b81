import { spawnSync } from "node:child_process";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();
const WORDS = ["net", "Net", "nets", "sales", "a.b", "axb", "(x)", "né", "12", ""];
const PATHS = [
  "a.md",
  "b.txt",
  "docs/a.md",
  "docs/deep/c.txt",
  "docs/deep/d.MD",
  "more/docs/e.md",
  "z.md/f.txt",
];

const line = fc.array(fc.constantFrom(...WORDS), { maxLength: 3 }).map((words) => `${words.join(" ")}\n`);
const texts = fc.sample(fc.array(line, { minLength: 8, maxLength: 30 }), { seed: 2, numRuns: PATHS.length });
const FILES = Object.fromEntries(PATHS.map((path, at) => [path, `${texts[at].join("")}everywhere\n`]));

function ripgrep(cwd, args) {
  const flags = ["--no-config", "--no-ignore", "--sort=path", "--with-filename", "--line-number"];
  return spawnSync(rgPath, [...flags, ...args], { cwd, encoding: "utf8", stdio: ["ignore", "pipe"] }).stdout;
}

async function parsed(files) {
  const project = await server.project(files);
  await expect
    .poll(async () => (await project.grep({ pattern: "x" })).unsearched, { timeout: 60_000 })
    .toEqual([]);
  return project;
}

test("the command prints what ripgrep prints, of saved files and of edits alike", async () => {
  const project = await server.project({ ...FILES, "b.txt": "net\n" });
  const folder = await server.checkout(project, "ada");
  folder.write({ "b.txt": FILES["b.txt"] });
  const plain = server.sandbox.folder(FILES);
  for (const args of [
    ["-w", "net"],
    ["-iwC1", "net"],
    ["-A", "3", "sales"],
    ["-B2", "-F", "a.b"],
    ["-C", "2", "-A1", "-F", "(x)", "docs"],
    ["-c", "net sales|12"],
    ["-l", "-g", "*.txt", "né"],
    ["-g", "*.md", "-g", "!docs", "-cw", "net"],
    ["-g", "*.md", "sales", "b.txt"],
    ["-vB1", "-m3", "e", "docs/a.md"],
    ["-oc", "e"],
    ["-xF", "-e", "a.b", "-e", "(x)", "docs", "b.txt"],
    ["-oS", "-m2", "n\\S+"],
  ])
    expect((await folder.user.run(["grep", ...args], { cwd: folder.dir })).stdout, args.join(" ")).toBe(
      ripgrep(plain, args),
    );
});

test("globs choose the files that ripgrep chooses", async () => {
  const [project, plain] = [await server.project(FILES), server.sandbox.folder(FILES)];
  const glob = fc.constantFrom(
    ..."*.md *.{md,txt} a.md /a.md docs/*.md docs/** **/deep/* ?.txt [a-c].* * !*.md !docs !docs/ !/docs !deep/ !docs/** !a.md !**/deep/** !*.md/".split(
      " ",
    ),
  );
  for (const globs of fc.sample(fc.array(glob, { minLength: 1, maxLength: 3 }), { seed: 3, numRuns: 60 })) {
    const { files } = await project.grep({ pattern: "everywhere", only: "files", globs });
    const expected = ripgrep(plain, ["-l", "everywhere", ...globs.map((one) => `--glob=${one}`)]);
    expect(files.map(({ path }) => `${path}\n`).join(""), globs.join(" ")).toBe(expected);
  }
  const { files } = await project.grep({ pattern: "everywhere", only: "files", globs: ["deep"] });
  expect(files).toEqual([{ path: "docs/deep/c.txt" }, { path: "docs/deep/d.MD" }]);
});

test("a phrase is found however its file spells it, and `exact` finds only what was typed", async () => {
  const project = await parsed({
    "report.pdf": makePdf([
      "The board approved a final\ndividend of ten cents.\nIt is paid on the",
      "first of May.",
    ]),
    "note.md": "Ana’s “best offer” is 5\u00a0km away, in 2019–2020.\nA hard\nwrapped line.\n",
    "data.json": String.raw`{"a": "Z\u00FCrich caf\u00e9 \"Le Coq\" \u0026 a\/b\nsecond \ud83d\ude00 C:\\tmp"}`,
    "events.log": String.raw`{"who": "Rene\u0301 O\u2019Neil"}`,
  });
  const paths = async (request) => (await project.grep(request)).matches.map(({ path }) => path);
  for (const [path, pattern, flags] of [
    ["report.pdf", "final dividend"],
    ["report.pdf", "FINAL\\s+(dividend|payment)", { ignoreCase: true, word: true }],
    ["report.pdf", "on the first of May.", { fixed: true }],
    ["note.md", `Ana's "best offer"`],
    ["note.md", "5 km", { fixed: true }],
    ["note.md", "2019-2020"],
    ["data.json", 'Zürich café "Le Coq" & a/b second 😀'],
    ["data.json", "CAFÉ", { ignoreCase: true }],
    ["data.json", "second", { word: true }],
    ["data.json", "C:\\tmp", { fixed: true }],
    ["events.log", "René O'Neil"],
  ]) {
    expect(await paths({ pattern, ...flags }), pattern).toEqual([path]);
    expect(await paths({ pattern, ...flags, exact: true }), pattern).toEqual([]);
  }
  for (const pattern of ["hard wrapped", "Ana[']s", "CAFÉ", "a final[^x]*cents", "a final\\W+dividend"])
    expect(await paths({ pattern }), pattern).toEqual([]);

  expect((await project.grep({ pattern: "final dividend", before: 1 })).matches).toEqual([
    {
      path: "report.pdf",
      page: 1,
      line: 2,
      before: ["[page 1]"],
      text: "The board approved a final dividend of ten cents.",
    },
  ]);
  const counted = await project.grep({ pattern: "[a-z] [a-z]", only: "counts", paths: ["report.pdf"] });
  expect(counted.files).toEqual([{ path: "report.pdf", count: 4 }]);
  await expect(project.grep({ pattern: "a b\\nc", paths: ["report.pdf"] })).rejects.toMatchObject({
    code: "invalid",
  });
});

test("long output is cut, and says how to go on", async () => {
  const rows = Array.from({ length: 120 }, (_, at) => `${at} ${"long ".repeat(90)}`);
  const { name } = await server.project({ "a.txt": rows.join("\n") });
  const seen = [];
  for (let offset = "0"; offset; ) {
    const { stdout } = await server.admin.run(["grep", "long", "--project", name, "--offset", offset]);
    expect(stdout.length).toBeLessThan(26_000);
    seen.push(...[...stdout.matchAll(/^a\.txt:\d+:(.*)/gm)].map(([, text]) => text));
    offset = /add --offset (\d+)/.exec(stdout)?.[1];
  }
  expect(seen).toEqual(rows);
});
