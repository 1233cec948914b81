import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../../test/support/sandbox.ts";
import { copyHistory, isSpread } from "./copy-history.ts";
import { listObjects } from "./history.ts";
import { Repository } from "./repository.ts";
import { runGit } from "./run.ts";
import { Scratch } from "./scratch.ts";

test("between large packs, deltas are sought only for files with several versions", async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());
  const scratch = new Scratch(join(sandbox.dir, "scratch"));
  const [source, target] = ["1.git", "2.git"].map((name) => new Repository(join(sandbox.dir, name), scratch));
  await source.create();
  const noise = (bytes) => randomBytes(bytes).toString("base64");
  const [edited, alike] = [noise(3000), noise(3000)];
  let tip = "";
  for (const step of [1, 2]) {
    expect(isSpread(source)).toBe(false);
    const files = { "edited.md": edited + step, [`alike${step}`]: alike + step, [step]: noise(1_100_000) };
    const commands = [
      "commit refs/test\nmark :1\ncommitter A <a@example.com> 0 +0000\ndata 0",
      ...(tip ? [`from ${tip}`] : []),
      ...Object.entries(files).map(([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}`),
      "\nget-mark :1\nreset refs/test\n",
    ];
    const args = ["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"];
    tip = (await runGit(source.context, args, commands.join("\n"))).toString().trim();
  }
  await copyHistory(source.context, target, { tip, isSpread: isSpread(source) });

  expect(await listObjects(target.context, tip)).toEqual(await listObjects(source.context, tip));
  const deltasAmong = async (...names) => {
    const bases = await runGit(target.context, ["cat-file", "--batch-check=%(deltabase)"], names.join("\n"));
    return bases.toString().match(/^(?!0+$)\w+$/gm)?.length ?? 0;
  };
  expect(await deltasAmong(`${tip}:edited.md`, `${tip}^:edited.md`)).toBe(1);
  expect(await deltasAmong(`${tip}:alike1`, `${tip}:alike2`)).toBe(0);
});
