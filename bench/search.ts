// Times grep and find at the API beside one full `rg` scan of the same text, taking turns.
// Usage: npm run -s build && npx tsx bench/search.ts FOLDER [MEGABYTES] [ROUNDS]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { interleave, median, time } from "./support/measure.ts";
import { startCairn } from "./support/programs.ts";

const [folder, megabytes = "150", rounds = "15"] = process.argv.slice(2);
if (!folder)
  throw new Error("Name a folder of documents: npx tsx bench/search.ts FOLDER [MEGABYTES] [ROUNDS]");

/** Patterns that stop early at the limit would flatter grep, so most of these match seldom or never. */
const PATTERNS = [
  "no such words anywhere",
  "(?i)goodwill impairment of \\$\\d",
  "\\b\\d{3}-\\d{2}-\\d{5}\\b",
  "revenue",
];
const QUESTIONS = [
  "What was the total revenue in 2022?",
  "How did operating cash flow change from the year before, and why?",
  "Which risks does the report name for its suppliers?",
];
const TARGETS = { grep: 2, find: 4 };

const server = await startCairn();
await server.admin.ok(["create", "parsed", "--from", resolve(folder)]);
const checkout = await server.admin.checkout({ name: "parsed" });
await checkout.ok("sync", "--wait-text");
const texts = checkout.manifest().filter(({ text }) => text);
if (texts.length === 0) throw new Error(`${folder} holds no document with text.`);

// The texts repeat until there is enough. Each copy has a last line of its own, so none shares another's index entry.
const corpus = server.sandbox.folder();
let [files, bytes] = [0, 0];
while (bytes < Number(megabytes) * 1e6) {
  const { path, text } = texts[files % texts.length];
  const content = `${readFileSync(checkout.path(text), "utf8")}Copy ${files}\n`;
  writeFileSync(join(corpus, `${files++} ${path.replaceAll("/", " ").slice(-80)}.txt`), content);
  bytes += Buffer.byteLength(content);
}
await server.admin.ok(["create", "corpus", "--from", corpus]);
const project = server.admin.sdk.project("corpus");
const indexMs = await time(async () => {
  while ((await project.grep({ pattern: "x", limit: 1 })).unsearchedCount > 0);
  await project.find({ question: QUESTIONS[0] });
});
console.log(`${files} files, ${(bytes / 1e6).toFixed(0)} MB, indexed in ${(indexMs / 1000).toFixed(1)} s`);

async function scan(pattern: string): Promise<void> {
  const flags = ["--no-config", "--no-ignore", "--count", "--regexp", pattern, corpus];
  const child = spawn(rgPath, flags, { stdio: ["ignore", "pipe", "inherit"] });
  child.stdout.resume();
  const [status] = await once(child, "close");
  if (status > 1) throw new Error(`rg failed on ${pattern}`);
}

async function row(kind: "grep" | "find", query: string, scanned: string, call: () => Promise<unknown>) {
  const samplers = [() => time(call), () => time(() => scan(scanned))];
  const [cairn, rg] = (await interleave(samplers, Number(rounds))).map(median);
  const round = (value: number) => Number(value.toFixed(2));
  return {
    kind,
    query,
    "Cairn ms": round(cairn),
    "rg ms": round(rg),
    ratio: round(cairn / rg),
    met: cairn <= TARGETS[kind] * rg,
  };
}

const rows = [];
for (const pattern of PATTERNS)
  rows.push(await row("grep", pattern, pattern, () => project.grep({ pattern })));
for (const question of QUESTIONS)
  rows.push(await row("find", question, PATTERNS[0], () => project.find({ question })));
console.table(rows);
process.exit(rows.every(({ met }) => met) ? 0 : 1);
