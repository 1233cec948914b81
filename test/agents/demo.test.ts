import { resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

test("the demo's agents all get their work in", async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());
  const { code, stdout, stderr } = await sandbox.run(process.execPath, [resolve("demo/run.js")]);
  expect(code).toBe(0);
  expect(stdout).toContain(
    "North will sell 460 units. South charges $35. We sell in four regions. West grows by a tenth.",
  );
  for (const cell of ["B2: [-400-]{+460+}", "A3: {+East+}", "C4: [-32-]{+35+}", "B5: [-310-]{+340+}"])
    expect(stdout).toContain(`Plan!${cell}`);
  expect(stdout.match(/was here/g)).toHaveLength(3);
  expect(stderr).toMatch(/kept as:\n {2}verdict/);
});
