import { createHash } from "node:crypto";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { basename, join, relative } from "node:path";
import { Readable } from "node:stream";
import pMap from "p-map";
import { modelSettings } from "../src/agents/model-settings.ts";
import { ParserPool } from "../src/documents/parse/pool.ts";
import { extensionOf } from "../src/model/paths.ts";
import { SearchEngine } from "../src/search/search-engine.ts";
import type { SearchIndex } from "../src/search/search-index.ts";
import type { Searchable } from "../src/search/types.ts";
import { scoreAsk } from "./ask.ts";
import { judge, Question, summarize } from "./score.ts";

const digest = (data: string | Buffer) => createHash("sha256").update(data).digest("hex");
/** A name of letters that says nothing, not even a year. */
const hiddenName = (path: string) =>
  digest(path).replace(/\d/g, (digit) => "ghijklmnop".charAt(Number(digit)));

async function parseAll(folder: string): Promise<Searchable[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name));
  const pool = new ParserPool({ size: availableParallelism() });
  return pMap(files, async (file) => {
    const { facts, text, plainText } = await pool.parse({ file, extension: extensionOf(file), ocr: false });
    const bytes = plainText ? await readFile(file) : (text ?? Buffer.alloc(0));
    const path = relative(folder, file);
    if (facts.status !== "ready") console.error(`${path} is ${facts.status}. ${facts.reason ?? ""}`);
    const open = async () => Readable.from([bytes]);
    return { path, key: digest(bytes), title: facts.title, paged: !plainText, open };
  }).finally(() => pool.close());
}

async function score(index: SearchIndex, questions: Question[]) {
  const answer = async (asked: Question) =>
    judge(asked, await index.find({ question: asked.question, limit: 5 }));
  return summarize(await pMap(questions, answer, { concurrency: 1 }));
}

const [folder, ...questionFiles] = process.argv.slice(2);
if (!folder || questionFiles.length === 0) {
  console.error("Usage: npm run eval -- DOCUMENTS QUESTIONS…");
  console.error('DOCUMENTS is a folder. QUESTIONS has one {"question", "document", "pages"} object a line.');
  process.exit(2);
}

const settings = modelSettings();
const sets = await pMap(questionFiles, async (file) => {
  const lines = (await readFile(file, "utf8")).split("\n").filter((line) => line.trim());
  const questions = lines.map((line) => Question.parse(JSON.parse(line.trim())));
  return { name: `${basename(file)} (${questions.length})`, questions };
});
const documents = await parseAll(folder);
const paths = documents.map(({ path }) => path);
for (const { document } of sets.flatMap(({ questions }) => questions)) {
  if (!paths.includes(document)) console.error(`${document} is not in ${folder}: counted as a miss.`);
}

/** A row for each set of questions. */
async function printTable(title: string, scoreOf: (questions: Question[]) => Promise<object>): Promise<void> {
  const rows = await pMap(sets, async ({ name, questions }) => [name, await scoreOf(questions)], {
    concurrency: 1,
  });
  console.log(title);
  console.table(Object.fromEntries(rows));
}

const cache = await mkdtemp(join(tmpdir(), "cairn-eval-"));
const engine = new SearchEngine();
try {
  const index = engine.index(cache);
  await index.update({ since: 0, seq: 1, batches: [{ put: documents, remove: [] }] });
  await printTable(`find, in ${documents.length} documents`, (questions) => score(index, questions));
  if (settings)
    await printTable(`ask, with ${settings.name}`, (questions) =>
      scoreAsk(index, documents, questions, settings),
    );
  else console.log("ask was not scored: no model is configured.");
  const renamed = documents.map((document) => ({ ...document, path: hiddenName(document.path) }));
  await index.update({ since: 1, seq: 2, batches: [{ put: renamed, remove: paths }] });
  await printTable("find, with the files' names hidden", (questions) =>
    score(
      index,
      questions.map((asked) => ({ ...asked, document: hiddenName(asked.document) })),
    ),
  );
} finally {
  await engine.close();
  await rm(cache, { recursive: true, force: true });
}
