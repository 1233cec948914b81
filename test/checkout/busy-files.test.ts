import { execFileSync } from "node:child_process";
import { chmodSync, closeSync, openSync, truncateSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { readLocal } from "../../src/client/folder/local-file.ts";
import { textOf } from "../support/server.ts";
import { lines, paths, useServer } from "./support.ts";

const { server, team, head } = useServer();

/** Runs `body` again and again in another process, with `n` counting from 0, until `stop` tells how often it ran. */
function inLoop(desk, body) {
  const script = `const fs = require("fs"); const nap = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    let n = 0; for (; !fs.existsSync(".git/stop"); n++) { ${body} } console.log(n);`;
  const running = desk.run(process.execPath, "-e", script);
  return async function stop() {
    desk.write({ ".git/stop": "" });
    return Number((await running).stdout);
  };
}

// Only Linux tells which files are open.
describe.runIf(process.platform === "linux")("files in use", () => {
  test("a file that is half written is left out and named, until it is closed", async () => {
    const [project, a] = await team({ "a.md": "old\n", "log.md": "" }, 1);
    const open = [openSync(a.path("a.md"), "w"), openSync(a.path("log.md"), "a")];
    for (const descriptor of open) writeSync(descriptor, "half");
    const first = await a.save({ other: "1" });
    expect([first.paths, paths(first.skipped)]).toEqual([["other"], ["a.md", "log.md"]]);
    for (const descriptor of open) writeSync(descriptor, " and half\n");
    for (const descriptor of open) closeSync(descriptor);
    await a.submit();
    expect(await head(project)).toEqual({
      "a.md": "half and half\n",
      "log.md": "half and half\n",
      other: "1",
    });
  });

  test("a log that is held open is never replaced, is named as behind, and catches up", async () => {
    const [project, a, b] = await team({ "log.md": "" });
    const descriptor = openSync(a.path("log.md"), "a");
    for (const round of [1, 2, 3]) {
      await b.sync();
      b.append("log.md", `b${round}\n`);
      await b.submit();
      writeSync(descriptor, `a${round}\n`);
      expect(await a.submit()).toMatchObject({ paths: ["log.md"], behind: ["log.md"] });
    }
    closeSync(descriptor);
    expect(await a.sync()).toMatchObject({ incoming: ["log.md"], behind: [] });
    expect([a.read("log.md"), await textOf(project, "log.md")]).toEqual(
      Array(2).fill("b1\na1\nb2\na2\nb3\na3\n"),
    );
  });

  test("no line is lost or doubled while a program appends through submits and syncs", async () => {
    const [project, a, b] = await team({ "log.md": "" });
    const stop = inLoop(a, 'fs.appendFileSync("log.md", "a line " + n + "\\n"); nap(n % 8 * 10);');
    for (let round = 0; round < 12; round++) {
      await project.commit({ message: "Add", files: [{ path: "log.md", append: `b line ${round}\n` }] });
      await (round % 2 ? a.submit() : a.sync());
    }
    const count = await stop();
    await a.submit();
    await b.sync();
    expect(Object.keys(b.files())).toEqual(["log.md"]);
    expect(b.read("log.md").split("\n").sort()).toEqual(
      (lines("a", count) + lines("b", 12)).split("\n").sort(),
    );
  });

  test("a file that has just been emptied is not read before its writer shows", async () => {
    const [, a] = await team({ n: "old" }, 1);
    await sleep(50);
    truncateSync(a.path("n"));
    const reading = readLocal(a.dir, "n", { maxTextBytes: 1000 });
    await sleep(40);
    a.write({ n: "new" });
    expect((await reading).blob.toString()).toBe("new");
  });

  test("Git looks again if it dies of a file that shrank under it", async () => {
    const [, a] = await team({ n: "old" }, 1);
    const git = execFileSync("which", ["git"]).toString().trim();
    const bin = server.sandbox.folder({
      git: `#!/bin/sh\ncase "$*" in *diff-files*) mkdir "$0.died" && kill -BUS $$;; esac\nexec ${git} "$@"\n`,
    });
    chmodSync(`${bin}/git`, 0o755);
    a.write({ n: "new" });
    const env = { PATH: `${bin}:${process.env.PATH}` };
    expect((await a.user.ok(["submit", "-m", "Edit"], { cwd: a.dir, env })).paths).toEqual(["n"]);
  });

  test.for([20, 200_000])(
    "only whole versions are stored of a file of %i bytes that is rewritten",
    async (size) => {
      const [project, a] = await team({}, 1);
      const half = `fs.writeSync(file, Buffer.alloc(${size / 2}, n % 7));`;
      // Its rests grow, so that also a slow machine gets to read a whole version.
      const stop = inLoop(
        a,
        `const file = fs.openSync("out.bin", "w"); ${half} nap(n % 3 * 25); ${half} fs.closeSync(file); nap(n % 16 === 15 ? n * 10 : n % 4 * 15);`,
      );
      for (let saved = 0; saved < 4; ) {
        const landed = await a.submit().catch((error) => expect(error.code).toBe("unavailable") && undefined);
        if (!landed?.paths?.length) continue;
        const { bytes } = await project.read("out.bin");
        expect([bytes.length, new Set(bytes).size]).toEqual([size, 1]);
        saved++;
      }
      await stop();
    },
  );
});
