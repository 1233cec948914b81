// Words missed and time, beside `pdftotext -layout`, MarkItDown and Apache Tika. Each reads one file at a time.
// Usage: npm run bench -- parsers FOLDER...
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { ParserPool } from "../src/documents/parse/pool.ts";
import { extensionOf } from "../src/model/paths.ts";
import { buildParseWorker } from "../test/support/parse-worker.ts";
import { findProgram, scratch } from "./support/programs.ts";

type Parser = (files: string[]) => string[] | Promise<string[]>;

const folders = process.argv.slice(2);
if (folders.length === 0) throw new Error("Name folders of documents: npm run bench -- parsers FOLDER...");
const all = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
const [sandbox, workerFile] = [scratch(), buildParseWorker()];

/** One process for all the files, so that it starts only once. */
function inOneProcess(program: string, ...args: string[]): Parser {
  return (files) => {
    const out = sandbox.folder();
    execFileSync(program, [...args, out, ...files], { stdio: "ignore" });
    return files
      .map((_, index) => join(out, String(index)))
      .map((text) => (existsSync(text) ? readFileSync(text, "utf8") : ""));
  };
}

function cairn(withOcr: boolean): Parser {
  return async (files) => {
    const pool = new ParserPool({ size: 1, workerFile });
    const texts: string[] = [];
    for (const file of files) {
      const job = { file, extension: extensionOf(file), ocr: false };
      const quick = await pool.parse(job);
      const { text, plainText } = quick.needsOcr && withOcr ? await pool.parse({ ...job, ocr: true }) : quick;
      texts.push(String(plainText ? readFileSync(file) : (text ?? "")));
    }
    await pool.close();
    return texts;
  };
}

const python = join(dirname(realpathSync(findProgram("markitdown"))), "python");
const forAnyFormat: Record<string, Parser> = {
  Cairn: cairn(true),
  "Cairn before OCR": cairn(false),
  MarkItDown: inOneProcess(python, join(import.meta.dirname, "parsers/markitdown_texts.py")),
  Tika: inOneProcess(findProgram("tika-texts")),
};
const pdftotext: Parser = (files) =>
  files.map((file) =>
    String(spawnSync(findProgram("pdftotext"), ["-layout", "-q", file, "-"], { maxBuffer: 2 ** 30 }).stdout),
  );

function wordsIn(text: string): Set<string> {
  return new Set(
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]{2,}/gu),
  );
}

/** No text is known to be right, so a word counts as in a file when two of the programs find it there. */
async function compare(title: string, files: string[], parsers: Record<string, Parser>): Promise<void> {
  if (files.length === 0) return;
  const results = [];
  for (const [name, parse] of Object.entries(parsers)) {
    const start = performance.now();
    const texts = await parse(files);
    results.push({ name, seconds: (performance.now() - start) / 1000, words: texts.map(wordsIn) });
  }
  const voters = results.filter(({ name }) => name !== "Cairn before OCR");
  const agreed = files.map((_, index) => {
    const found = voters.map(({ words }) => words[index] ?? new Set<string>());
    return [...new Set(found.flatMap((words) => [...words]))].filter(
      (word) => found.filter((words) => words.has(word)).length >= 2,
    );
  });
  console.log(`\n${title}: ${files.length} files, ${agreed.flat().length} words`);
  const rows = results.map(({ name, seconds, words }) => {
    const missed = agreed.flatMap((expected, index) => expected.filter((word) => !words[index]?.has(word)));
    const withoutText = words.filter(({ size }) => size === 0).length;
    return [
      name,
      { "words missed": missed.length, "files without text": withoutText, seconds: +seconds.toFixed(1) },
    ];
  });
  console.table(Object.fromEntries(rows));
}

const isPdf = (file: string) => extensionOf(file) === "pdf";
await compare("PDF", all.filter(isPdf), { ...forAnyFormat, pdftotext });
await compare(
  "Other formats",
  all.filter((file) => !isPdf(file)),
  forAnyFormat,
);
