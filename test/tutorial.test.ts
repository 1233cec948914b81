import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI } from "./support/sandbox.ts";
import { TestServer } from "./support/server.ts";

/** Each command of the tutorial, with the lines that it shows below it. */
const steps = [...readFileSync("docs/tutorial.md", "utf8").matchAll(/```console\n(.*?)```/gs)]
  .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
  .map((step) => ({ command: step.split("\n")[0], shown: step.slice(step.indexOf("\n") + 1) }));

test("the tutorial's commands print what it shows", async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.remove());
  const bin = server.sandbox.folder();
  symlinkSync(CLI, join(bin, "cairn"));
  const script = steps.map(({ command }) => `${command} 2>&1; echo "@exit $?"`).join("\n");
  const env = { PATH: `${bin}:${process.env.PATH}`, CAIRN_URL: server.url, CAIRN_TOKEN: server.adminToken };
  const { stdout } = await server.sandbox.run("sh", ["-c", script], { cwd: server.sandbox.folder(), env });

  const results = [...stdout.matchAll(/(.*?)@exit (\d+)\n/gs)];
  expect(results.length).toBeGreaterThan(20);
  expect(results.map(([, output, exit], at) => [output.slice(0, steps[at].shown.length), exit])).toEqual(
    steps.map(({ shown }) => [shown, shown.startsWith("cairn: Conflict") ? "3" : "0"]),
  );
});
