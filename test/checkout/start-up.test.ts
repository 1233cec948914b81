import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { BUN } from "../support/clients.ts";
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
  for (const args of [
    ["--json", "status"],
    ["submit", "-m", "Edit"],
  ])
    await mustRun(a, join(dist, "cairn.cjs"), ...args);
});

/** Prints the name of each of Node's modules that is loaded. */
const MODULE_LOGGER = `
  const load = process.getBuiltinModule;
  process.getBuiltinModule = (id) => (require("node:fs").writeSync(2, id + "\\n"), load(id));`;

test.runIf(BUN)("on Bun, the everyday commands load none of the modules that take long", async () => {
  const logger = join(server.sandbox.folder({ "log.cjs": MODULE_LOGGER }), "log.cjs");
  const [, a, b] = await team({ "a.md": "old\n", "b.md": "old\n" });
  await b.save({ "a.md": "new\n" });
  a.write({ "b.md": "new\n" });
  for (const args of [["sync"], ["status"], ["submit", "-m", "Edit"]]) {
    const { code, stderr } = await a.run(BUN, "--preload", logger, resolve("dist/bun/everyday.js"), ...args);
    expect(code).toBe(0);
    expect(stderr).toContain("node:fs");
    expect(stderr).not.toMatch(/child_process|crypto|http|net|stream|zlib/);
  }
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
