import { closeSync, existsSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { refusal } from "../support/refusal.ts";
import { CLI } from "../support/sandbox.ts";
import { useServer } from "./support.ts";

const { team, head } = useServer();
const SHOW = `"${CLI}" show log.md`;
const recordsOf = (desk) => join(desk.dir, ".git/cairn/shown");

test.each([
  `${SHOW} > log.md`,
  `${SHOW} > .git/copy; "${CLI}" status; mv .git/copy log.md`,
  `${SHOW} --json | node -p 'JSON.parse(fs.readFileSync(0)).text.trim()' > log.md`,
])("lines that `%s` copied are a conflict, and then stand once", async (line) => {
  const [project, a, b] = await team({ "log.md": "start\n" });
  await b.save({ "log.md": "start\n1\n" });
  await a.sh(`${line}; echo mine >> log.md`);
  await b.save({ "log.md": "start\n1\n2\n" });
  await a.sh(SHOW);
  expect(await refusal(a.submit())).toMatchObject({ code: "conflict", conflicts: [{ path: "log.md" }] });
  await a.resolve("mine", "log.md");
  await a.submit();
  expect(await head(project)).toEqual({ "log.md": "start\n1\n2\nmine\n" });
});

test("so are those of a file that is new to the checkout", async () => {
  const [project, a, b] = await team({ "a.md": "a\n" });
  await b.save({ "log.md": "1\n" });
  await a.sh(`${SHOW} > log.md; echo mine >> log.md`);
  expect(await refusal(a.submit())).toMatchObject({ code: "conflict", conflicts: [{ path: "log.md" }] });
  await a.resolve("mine", "log.md");
  await a.submit();
  expect(await head(project)).toEqual({ "a.md": "a\n", "log.md": "1\nmine\n" });
});

test("so are those of a file that lags behind the head", async () => {
  const [project, a, b] = await team({ "log.md": "start\n" });
  await b.save({ "log.md": "start\n1\n" });
  const descriptor = openSync(a.path("log.md"), "a");
  expect((await a.sync()).behind).toEqual(["log.md"]);
  closeSync(descriptor);
  await a.sh(`${SHOW} > log.md; echo mine >> log.md`);
  expect(await refusal(a.submit())).toMatchObject({ code: "conflict", conflicts: [{ path: "log.md" }] });
  await a.resolve("mine", "log.md");
  await a.submit();
  expect(await head(project)).toEqual({ "log.md": "start\n1\nmine\n" });
});

test("a copy with no edit of its own submits nothing", async () => {
  const [project, a, b] = await team({ "log.md": "start\n" });
  await b.save({ "log.md": "start\n1\n" });
  await a.sh(`${SHOW} > log.md`);
  expect(await refusal(a.submit())).toMatchObject({ code: "conflict" });
  await a.resolve("mine", "log.md");
  await a.submit();
  expect(await head(project)).toEqual({ "log.md": "start\n1\n" });
});

test("a file that was only read merges as usual, and its record is removed", async () => {
  const [project, a, b] = await team({ "log.md": "start\n" });
  await b.save({ "log.md": "start\n1\n" });
  expect(await a.sh(`${SHOW}; ${SHOW}; echo mine >> log.md`)).toBe("start\n1\nstart\n1\n");
  expect(readdirSync(recordsOf(a))).toHaveLength(1);
  await a.submit();
  await a.status();
  expect([await head(project), existsSync(recordsOf(a))]).toEqual([{ "log.md": "start\n1\nmine\n" }, false]);
});

test("an older version that is copied in is an edit", async () => {
  const [project, a] = await team({ "log.md": "start\n1\n" });
  await a.save({ "log.md": "start\n" });
  await a.sh(`${SHOW} --at 1 > log.md`);
  await a.submit();
  expect(await head(project)).toEqual({ "log.md": "start\n1\n" });
});
