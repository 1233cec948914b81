// What becomes of a log that outgrows the text limit while two checkouts write to it.
import { appendFileSync } from "node:fs";
import { logText } from "../support/content.ts";
import { startCairn } from "../support/programs.ts";
import { MIB } from "./edits.ts";

const PATH = "app.log";

export async function* growingLog(): AsyncGenerator<[work: string, result: string]> {
  const server = await startCairn();
  const [start, more] = [logText(4 * MIB), logText(3 * MIB)];
  const project = await server.project({ [PATH]: start });
  const [a, b] = [await server.checkout(project, "a"), await server.checkout(project, "b")];
  await a.save({ [PATH]: start + more });
  await b.ok("sync");
  yield ["A log passes 5 MiB", b.read(PATH) === start + more ? "stays real" : "BECOMES A POINTER"];

  await b.ok("download", PATH);
  appendFileSync(a.path(PATH), "From a.\n");
  appendFileSync(b.path(PATH), "From b.\n");
  const { seq } = await a.ok("submit", "-m", "Append");
  const verdict = async ({ exit }, ending: string) => {
    if (exit !== 0) return exit === 3 ? "CONFLICT" : `FAILS WITH ${exit}`;
    await b.ok("sync");
    return b.read(PATH) === start + more + ending ? "merged" : "WRONG";
  };
  yield [
    "Two checkouts append to it",
    await verdict(await b.json("submit", "-m", "Append"), "From a.\nFrom b.\n"),
  ];
  yield ["The first append is undone", await verdict(await a.json("undo", `${seq}`), "From b.\n")];
}
