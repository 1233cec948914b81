import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { writeFiles } from "./sandbox.ts";
import { textOf } from "./server.ts";

/** Submits and runs with `cairn`, among every file and variable by which Bun is told to do something else. */
export async function expectToIgnoreBunSettings(server, cairn, usualEnv) {
  const { sandbox } = server;
  const marker = join(sandbox.folder(), "loaded");
  const project = await server.project({
    "load.js": `require("node:fs").writeFileSync(${JSON.stringify(marker)}, "");\n`,
    "bunfig.toml": 'preload = ["./load.js"]\n',
    "package.json": "not JSON",
    "tsconfig.json": "not JSON",
  });
  const folder = await server.admin.checkout(project);
  const settings = `preload = [${JSON.stringify(folder.path("load.js"))}]\n`;
  const variables = {
    BUN_OPTIONS: `--preload ${folder.path("load.js")}`,
    BUN_INSPECT_PRELOAD: folder.path("load.js"),
    BUN_BE_BUN: "1",
    BUN_CONFIG_VERBOSE_FETCH: "curl",
    BUN_JSC_dumpOptions: "1",
    BUN_NOTE: "two\nlines, 'quoted' $HOME",
  };
  const env = { ...usualEnv, ...variables, XDG_CONFIG_HOME: sandbox.folder({ ".bunfig.toml": settings }) };
  const run = (...args) => sandbox.run(cairn, args, { cwd: folder.dir, env });
  writeFiles(folder.dir, { ".env": "CAIRN_RUN=from-the-checkout\n", "a.md": "A\n" });

  expect(await run("submit", "-m", "Add", "a.md")).toMatchObject({ code: 0, stderr: "" });
  expect(await textOf(project, "a.md")).toBe("A\n");
  expect((await project.log({})).changes[0].run).not.toBe("from-the-checkout");

  // The command of a run may be the user's own Bun, so it gets them all.
  const print = `printf '%s|' ${Object.keys(variables)
    .map((name) => `"$${name}"`)
    .join(" ")}`;
  const { code, stdout, stderr } = await run("run", project.name, "--", "sh", "-c", print);
  expect([code, stdout]).toEqual([0, `${Object.values(variables).join("|")}|`]);
  expect(stderr).not.toContain("cairn_");
  expect(existsSync(marker)).toBe(false);
}

/** The command of a run gets variables whose names no shell can hold, unless they hold a token. */
export async function expectToPassUnusualNames(server, cairn, usualEnv) {
  const kept = { "INPUT_A-B": "two\nlines=é", "spring.profile": "" };
  const env = { ...usualEnv, ...kept, "INPUT_CAIRN-TOKEN": usualEnv.CAIRN_TOKEN };
  const args = ["run", (await server.project()).name, "--", "/usr/bin/env", "-0"];
  const { stdout } = await server.sandbox.run(cairn, args, { env });
  const found = stdout.split("\0").filter((entry) => /^(INPUT_|spring|CAIRN_UNUSUAL)/.test(entry));
  expect(found.sort()).toEqual(Object.entries(kept).map((pair) => pair.join("=")));
}
