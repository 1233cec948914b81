import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { everyFormat, useServer } from "./support.ts";

const { server, team } = useServer();

async function mustRun(desk, program, ...args) {
  expect(await desk.run(process.execPath, program, ...args)).toMatchObject({ code: 0 });
}

test("commands that merge nothing read no parser", async () => {
  const dist = server.sandbox.folder();
  for (const name of ["cairn.cjs", "everyday.js"]) cpSync(join("dist", name), join(dist, name));
  const [, a, b] = await team(everyFormat("old", "old"));
  await b.save(everyFormat("new", "old"));
  await mustRun(a, join(dist, "cairn.cjs"), "sync");
  a.write(everyFormat("new", "new"));
  for (const args of [["status"], ["submit", "-m", "Edit"]])
    await mustRun(a, join(dist, "cairn.cjs"), ...args);
});

test.for(["cairn.cjs", "one-file.cjs"])("%s merges every format by itself", async (name) => {
  const alone = join(server.sandbox.folder(), name);
  cpSync(join("dist", name), alone);
  const [, a, b] = await team(everyFormat("old", "old"));
  await b.save(everyFormat("new", "old"));
  a.write(everyFormat("old", "new"));
  await mustRun(a, name === "cairn.cjs" ? server.cli : alone, "sync");
  expect(a.files()).toEqual(everyFormat("new", "new"));
});
