// How soon a large project is indexed with no query asking for it, what that costs small commits meanwhile,
// and how long the first grep and find then take, also after a restart.
// Usage: npm run -s build && npx tsx bench/indexing.ts [FILES]
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { notePath, noteText } from "./support/content.ts";
import { indexed } from "./support/indexed.ts";
import { median, time, times } from "./support/measure.ts";
import { startCairn } from "./support/programs.ts";

const FILES_A_COMMIT = 20_000;
const count = Number(process.argv[2] ?? 200_000);
const server = await startCairn();
const [project, other] = [await server.project(), await server.project({ "log.md": "" })];
const show = (what: string, ms: number) => console.log(`${what}: ${ms.toFixed(0)} ms`);

async function commitsUntil(what: string, isDone: () => boolean): Promise<void> {
  const waits = [];
  while (!isDone()) {
    for (let round = 0; round < 10; round++) {
      waits.push(
        await time(() => other.commit({ message: "Add", files: [{ path: "log.md", append: "x\n" }] })),
      );
      await sleep(40);
    }
  }
  console.log(
    `a commit ${what}: median ${median(waits)?.toFixed(1)} ms, longest ${Math.max(...waits).toFixed(0)} ms`,
  );
}

async function queries(when: string): Promise<void> {
  const grep = async () => assert.equal((await project.grep({ pattern: "quokka" })).matches.length, 1);
  const find = async () =>
    assert.equal((await project.find({ question: "quokka" })).results[0].path, "rare.md");
  show(`grep ${when}`, await time(grep));
  show(`find ${when}`, await time(find));
}

let rounds = 0;
await commitsUntil("before", () => rounds++ === 5);
await project.write("rare.md", "A quokka.\n");
const load = async () => {
  for (let start = 0; start < count; start += FILES_A_COMMIT) {
    const size = Math.min(FILES_A_COMMIT, count - start);
    const files = times(size, (at) => ({ path: notePath(start + at), text: noteText() }));
    await project.commit({ message: "Notes", files });
  }
};
show(`${count} files landed in`, await time(load));
const landed = performance.now();
await commitsUntil("while texts are copied", () => indexed(server).copied > count);
show("ready for grep after", performance.now() - landed);
await commitsUntil("while terms are added", () => indexed(server).analysed > count);
show("ready for find after", performance.now() - landed);
await queries("first");
await project.write("more.md", "One more.\n");
await queries("after a change");
for (const seconds of [0, 8]) {
  await server.stop();
  await server.start();
  await sleep(seconds * 1000);
  await queries(`${seconds} s after a restart`);
}
process.exit(0);
