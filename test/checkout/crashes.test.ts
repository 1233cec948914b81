import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Checkout } from "../../src/client/index.ts";
import { crashAt, crashPoints } from "../support/crash.ts";
import { refusal } from "../support/refusal.ts";
import { textOf } from "../support/server.ts";
import { binary, Desk, lines, paths, useServer } from "./support.ts";

const { server, team, head } = useServer();
const START = {
  "log.md": "start\n",
  "a.pdf": binary(0),
  "d/gone": "0",
  moved: lines("m"),
  kind: "a file",
  plain: lines("p"),
};
const THEIRS = {
  "log.md": "start\ntheirs\n",
  "a.pdf": binary(1),
  "new/x": "1",
  "new/moved": lines("m"),
  "kind/x": "1",
  plain: `theirs\n${lines("p")}`,
};

/** Kills the command at `point`, and then the next one too, if its recovery passes there. */
async function killTwice(desk, args, point, between = () => {}) {
  const run = (env) => desk.user.run(args, { cwd: desk.dir, env });
  expect((await run(crashAt(point))).signal).toBe("SIGKILL");
  between();
  const again = await run(crashAt(point.split("#")[0]));
  expect(again.signal ?? again.code, again.stderr).toBeOneOf(["SIGKILL", 0]);
}

const cases = (points) =>
  points.flatMap((point) => [
    [point, "no edit"],
    [point, "an edit"],
  ]);

test.for(cases([...crashPoints("checkout:"), "checkout:entry-moved#4"]))(
  "a checkout killed at %s, then %s: a submit deletes nothing",
  async ([point, then]) => {
    const project = await server.project(START);
    const desk = new Desk(server.admin, server.sandbox.folder());
    const edit = then === "an edit" ? { "d/mine": "mine" } : {};
    await killTwice(desk, ["checkout", project.name, "."], point, () => desk.write(edit));
    desk.checkout = Checkout.open(desk.dir, { cairn: server.admin.sdk });
    expect((await desk.submit()).paths).toEqual(Object.keys(edit));
    expect(paths(desk.manifest())).toEqual(["a.pdf"]);
    await desk.download("");
    expect([desk.files(), await desk.git("status", "--short")]).toEqual([{ ...START, ...edit }, ""]);
    await desk.git("fsck", "--strict");
  },
);

test("a downloaded file that a killed submit left in the stage is not modified for Git", async () => {
  const [, a, b] = await team({ "a.pdf": binary(0) });
  await a.download("a.pdf");
  await b.save({ "a.pdf": binary(1) });
  a.write({ n: "mine" });
  // The staged file is dated two seconds back, which must be later than the index.
  await sleep(3500);
  const env = crashAt("sync:journalled");
  expect((await a.user.run(["submit", "-m", "Edit"], { cwd: a.dir, env })).signal).toBe("SIGKILL");
  await a.sync();
  expect([a.files(), await a.git("status", "--short")]).toEqual([{ "a.pdf": binary(1), n: "mine" }, ""]);
});

const SYNC_POINTS = [...crashPoints("sync:"), "sync:file-swapped#3", "sync:file-swapped#6"];
const COMMANDS = [
  ...SYNC_POINTS.map((point) => ["sync", point, "an edit"]),
  ...cases([...crashPoints("submit:"), ...SYNC_POINTS]).map((rest) => ["submit", ...rest]),
];

test.for(COMMANDS)("a %s killed at %s, then %s: every edit lands once", async ([command, point, then]) => {
  const [project, a, b] = await team(START);
  await a.download("a.pdf");
  await b.save({ d: null, moved: null, kind: null, ...THEIRS });
  for (const path of ["log.md", "moved"]) a.append(path, "mine\n");
  a.write({ "mine.pdf": binary(2) });
  const later = then === "an edit" ? "later\n" : "";
  await killTwice(a, command === "sync" ? ["sync"] : ["submit", "-m", "Edit"], point, () => {
    expect(a.read("plain")).toBeOneOf([START.plain, THEIRS.plain]);
    if (later) for (const path of ["log.md", "plain"]) a.append(path, later);
  });
  await a.submit();
  const expected = {
    ...THEIRS,
    "log.md": `start\ntheirs\nmine\n${later}`,
    "new/moved": `${lines("m")}mine\n`,
    plain: THEIRS.plain + later,
    "mine.pdf": binary(2),
  };
  expect([a.files(), await head(project), await a.git("status", "--short")]).toEqual([
    expected,
    expected,
    "",
  ]);
  expect((await project.state()).seq).toBe(
    later && command === "submit" && point !== "submit:uploaded" ? 4 : 3,
  );
  await a.git("fsck", "--strict");
});

test("an edit comes back when its new name is taken during the kill", async () => {
  const [, a, b] = await team({ old: lines("a") });
  await b.save({ old: null, new: lines("a") });
  a.append("old", "mine\n");
  await a.user.run(["sync"], { cwd: a.dir, env: crashAt("sync:file-swapped") });
  a.write({ new: "something else" });
  await refusal(a.sync());
  expect(a.files()).toEqual({ old: `${lines("a")}mine\n`, new: "something else" });
});

test.for(["sync:journalled", "sync:file-swapped", "sync:state-saved"])(
  "a resolve killed at %s is finished",
  async (point) => {
    const [project, a, b] = await team({ n: "0" });
    await b.save({ n: "1" });
    await refusal(a.save({ n: "2" }));
    expect((await a.user.run(["resolve", "n", "--both"], { cwd: a.dir, env: crashAt(point) })).signal).toBe(
      "SIGKILL",
    );
    await a.submit();
    expect([await head(project), existsSync(a.path("_conflicts"))]).toEqual([
      { n: "1", "n (agent-0)": "2" },
      false,
    ]);
  },
);

test("commands that run at once in one folder take turns", async () => {
  const [project, a, b] = await team({ "log.md": "start\n", "a.pdf": binary(0) });
  await b.save({ "log.md": "start\ntheirs\n" });
  a.append("log.md", "mine\n");
  const submit = ["submit", "-m", "Edit"];
  await Promise.all(
    [submit, ["sync"], submit, ["status"], ["download", "a.pdf"], submit].map((args) => a.ok(...args)),
  );
  expect([(await project.state()).seq, await textOf(project, "log.md")]).toEqual([
    3,
    "start\ntheirs\nmine\n",
  ]);
});
