import { expect, test } from "vitest";
import { refusal } from "../support/refusal.ts";
import { sharedServer } from "../support/shared-server.ts";
import { commit, seqOf } from "./support.ts";

const server = sharedServer();
const bytes = (text) => Buffer.from(text, "latin1");
const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const stored = async (project, path) => Buffer.from((await project.read(path)).bytes).toString("latin1");
const ROWS = "1,plain\r\n".repeat(600_000);

const APPENDS = [
  ["an unfinished line", "a.csv", "1,5", "2,7\n", "1,5\n2,7\n"],
  ["text that brings its own line break", "a.csv", "a,b\r\n1,5", "\n2,7", "a,b\r\n1,5\r\n2,7"],
  ["CRLF", "a.log", "1\r\n", "2\n3\n", "1\r\n2\r\n3\r\n"],
  ["LF", "a.md", "1\n", "2\r\n", "1\n2\n"],
  ["CR", "a.csv", "a,b\r1,5", "2,7\n", "a,b\r1,5\r2,7\r"],
  ["a log with a progress bar", "a.log", "1%\r9%\n", "2%\r5%\n", "1%\r9%\n2%\r5%\n"],
  ["line breaks in cells", "a.csv", '"a\nb",c\r\n', '5" nail,"x\ny"\n', '"a\nb",c\r\n5" nail,"x\ny"\r\n'],
  [
    "a first line too long to look through",
    "a.jsonl",
    `${"1".repeat(70_000)}\r\n`,
    "2\n",
    `${"1".repeat(70_000)}\r\n2\r\n`,
  ],
  ["an empty file", "a.txt", "", "1\r\n", "1\r\n"],
  ["a format without lines", "a.dat", "1\r\n2", "3\n", "1\r\n23\n"],
  ["nothing but a mark", "a.csv", "\ufeff", "é\n", "\ufeffé\n"],
  ["a second mark", "a.csv", "\ufeffa\n", "\ufeffb\n", "\ufeffa\nb\n"],
  [
    "UTF-8 with a stray byte",
    "a.txt",
    bytes("\xc3\xa9\xc3\xa9\x92\n"),
    "é\n",
    bytes("\xc3\xa9\xc3\xa9\x92\n\xc3\xa9\n"),
  ],
  ["Windows-1252", "a.csv", bytes("Zo\xeb,5\r\n"), "René,€7\n", bytes("Zo\xeb,5\r\nRen\xe9,\x807\r\n")],
  [
    "French",
    "a.txt",
    bytes("Le caf\xe9 co\xfbte tr\xe8s cher.\n"),
    "à Genève\n",
    bytes("Le caf\xe9 co\xfbte tr\xe8s cher.\n\xe0 Gen\xe8ve\n"),
  ],
  ["ASCII, to Windows-1251", "a.txt", bytes("\xc8\xe2\xe0\xed"), "Ivan\n", bytes("\xc8\xe2\xe0\xed\nIvan\n")],
  ["UTF-16", "a.tsv", wide("a\tb\r\n1\t5"), "René\t😀\n", wide("a\tb\r\n1\t5\r\nRené\t😀\r\n")],
  ["big-endian UTF-16", "a.txt", wide("a\n").swap16(), "é\n", wide("a\né\n").swap16()],
  ["a large table", "a.csv", `${ROWS}2,x`, "3,é\n", `${ROWS}2,x\r\n3,é\r\n`],
  [
    "a large table with one accent",
    "a.csv",
    bytes(`${ROWS}2,Zo\xeb\r\n`),
    "3,é\n",
    bytes(`${ROWS}2,Zo\xeb\r\n3,\xe9\r\n`),
  ],
];

test.each(APPENDS)("append suits %s", async (_, path, before, append, after) => {
  const project = await server.project({ [path]: Buffer.from(before) });
  await commit(project, [{ path, append }]);
  const [got, wanted] = [await stored(project, path), Buffer.from(after).toString("latin1")];
  expect([got.length, got.slice(-80)]).toEqual([wanted.length, wanted.slice(-80)]);
  expect(got === wanted).toBe(true);
});

test.each([
  ["a character that Windows-1252 lacks", "Zo\xeb\n", "Łódź\n"],
  ["Windows-1251", "1,\xc8\xe2\xe0\xed\n", "René\n"],
  [
    "Windows-1250",
    "jm\xe9no,m\xecsto\nJi\xf8\xed,Plze\xf2\nDvo\xf8\xe1k,\xc8esk\xe9 Bud\xecjovice\n",
    "Genève\n",
  ],
  ["Shift JIS", "\x93\x63\x92\x86,\x93\x8c\x8b\x9e\n", "René\n"],
  ["ISO-2022-JP", "\x1b$BEl5~\x1b(B\n", "René\n"],
  ["Mac Roman", "Jos\x8e,Z\x9frich\r", "René\n"],
  ["a DOS code page", "Jos\x82,K\x94ln\r\n", "René\n"],
  ["UTF-32", "\xff\xfe\0\0a\0\0\0", "a"],
  ["UTF-16 that is cut short", "\xff\xfea\0b", "a"],
])("append refuses to mix encodings: %s", async (_, before, append) => {
  const project = await server.project({ "a.txt": bytes(before) });
  expect(await refusal(commit(project, [{ path: "a.txt", append }]))).toMatchObject({
    code: "invalid",
    message: expect.stringMatching(/older encoding|not text/),
  });
  expect(await seqOf(project)).toBe(1);
});

test("appends that race each get a line", async () => {
  const project = await server.project({ "a.log": "start" });
  await Promise.all([..."12345678"].map((append) => commit(project, [{ path: "a.log", append }])));
  expect((await stored(project, "a.log")).split("\n").sort()).toEqual([..."12345678", "start"]);
});
