import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useServer } from "./support.ts";

const { server, team } = useServer();
const files = (a, b) => ({
  "n.md": `# Note\n\nIt is ${a}. The rest is ${b}.\n`,
  "t.csv": `id,a,b\nx,${a},${b}\n`,
  "k.json": `{"a": "${a}", "b": "${b}"}`,
  "k.yaml": `{a: ${a}, b: ${b}}\n`,
  "k.toml": `k = { a = "${a}", b = "${b}" }\n`,
});

async function mustRun(desk, program, ...args) {
  expect(await desk.run(process.execPath, program, ...args)).toMatchObject({ code: 0 });
}

test("commands that merge nothing read no parser", async () => {
  const dist = server.sandbox.folder();
  for (const name of ["cairn.cjs", "everyday.js"]) cpSync(join("dist", name), join(dist, name));
  const [, a, b] = await team(files("old", "old"));
  await b.save(files("new", "old"));
  await mustRun(a, join(dist, "cairn.cjs"), "sync");
  a.write(files("new", "new"));
  for (const args of [["status"], ["submit", "-m", "Edit"]])
    await mustRun(a, join(dist, "cairn.cjs"), ...args);
});

test.for(["cairn.cjs", "one-file.cjs"])("%s merges every format by itself", async (name) => {
  const alone = join(server.sandbox.folder(), name);
  cpSync(join("dist", name), alone);
  const [, a, b] = await team(files("old", "old"));
  await b.save(files("new", "old"));
  a.write(files("old", "new"));
  await mustRun(a, name === "cairn.cjs" ? server.cli : alone, "sync");
  expect(a.files()).toEqual(files("new", "new"));
});
