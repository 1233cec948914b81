import { expect, onTestFinished, test } from "vitest";
import { KeepInSync } from "../../src/client/watch/keep-in-sync.ts";
import { binary, useServer } from "../checkout/support.ts";
import { textOf } from "../support/server.ts";

const { team, head } = useServer();
const soon = (look) => expect.poll(look, { timeout: 60_000 });
const OLD = "# Lease\n\nThe rent is 100 a month.\n\nIt ends in May.\n";
const NEW = OLD.replace("100", "120");

/** `a` is watched. `they` changes files from another checkout, and waits until that has arrived. */
async function watched(files = { "n.md": OLD }) {
  const [project, a, b] = await team(files);
  await a.download("");
  const events = [];
  let keeper: KeepInSync;
  let stop: () => Promise<void>;
  const start = () => {
    const ending = new AbortController();
    const onEvent = (event) => events.push(event);
    keeper = new KeepInSync(a.checkout, { quietMs: 50, signal: ending.signal, onEvent });
    const running = keeper.run();
    stop = () => ending.abort() ?? running;
  };
  start();
  onTestFinished(() => stop());
  const they = async (changes) => {
    await b.sync();
    const { seq } = await b.save(changes);
    keeper.onChange(seq);
    await soon(() => a.checkout.position().seq).toBe(seq);
  };
  const lands = (text, path = "n.md") =>
    soon(async () => [await textOf(project, path), a.read(path)]).toEqual([text, text]);
  const conflicts = () => events.flatMap((event) => event.conflicts ?? []);
  return { project, a, they, lands, conflicts, stop: () => stop(), restart: () => stop().then(start) };
}

test("each save of an old buffer is merged from the version that it came from, also after a restart", async () => {
  const { a, they, lands, restart } = await watched();
  await they({ "n.md": NEW });
  await they({ "n.md": `${NEW}\nSigned by Bo.\n` });
  a.write({ "n.md": OLD.replace("May", "June") });
  await lands(`${NEW.replace("May", "June")}\nSigned by Bo.\n`);
  await restart();
  a.write({ "n.md": OLD.replace("May", "July") });
  await lands(`${NEW.replace("May", "July")}\nSigned by Bo.\n`);
});

test("an editor that has read the change may edit it, and take a part of it back", async () => {
  const { a, they, lands, conflicts } = await watched();
  await they({ "n.md": `${NEW}\nSigned by Bo.\n` });
  a.write({ "n.md": `${OLD}\nSigned by Bo.\n` });
  await lands(`${OLD}\nSigned by Bo.\n`);
  expect(conflicts()).toEqual([]);
});

test.each([
  ["the older version itself", OLD, "mine", OLD],
  ["the older version itself", OLD, "theirs", NEW],
  ["another value in the same place", OLD.replace("100", "90"), "mine", OLD.replace("100", "90")],
])("a save of %s is a conflict, which can be settled (%#)", async (_, saved, resolution, result) => {
  const { project, a, they, lands, conflicts } = await watched();
  await they({ "n.md": NEW });
  a.write({ "n.md": saved });
  await soon(conflicts).toMatchObject([{ path: "n.md" }]);
  expect([await textOf(project, "n.md"), a.read("n.md")]).toEqual([NEW, saved]);
  await a.resolve(resolution, "n.md");
  await lands(result);
});

test("an old buffer does not bring back a deleted file unasked", async () => {
  const { project, a, they, conflicts } = await watched();
  await they({ "n.md": null });
  a.write({ "n.md": `${OLD}\nMore.\n` });
  await soon(conflicts).toMatchObject([{ path: "n.md" }]);
  expect((await project.state()).seq).toBe(2);
});

test("a save of an old buffer after the watch has ended takes nothing back", async () => {
  const { project, a, they, stop } = await watched();
  await they({ "n.md": NEW });
  await stop();
  await a.save({ "n.md": OLD.replace("May", "June") });
  expect(await textOf(project, "n.md")).toBe(NEW.replace("May", "June"));
});

test.each([
  ["edited", OLD.replace("May", "June")],
  ["unedited", OLD],
])("an %s buffer of a file that has moved does not bring back its old name", async (_, saved) => {
  const { project, a, they, stop } = await watched();
  await they({ "n.md": null, "m.md": OLD });
  await stop();
  a.write({ "n.md": saved });
  await expect(a.submit()).rejects.toMatchObject({ code: "conflict", conflicts: [{ path: "n.md" }] });
  expect(await head(project)).toEqual({ "m.md": OLD });
});

test("a binary that was open in its program while it was replaced conflicts, and one that was not is saved", async () => {
  const { a, they, lands, conflicts } = await watched({ "open.odg": binary(1), "shut.odg": binary(1) });
  a.write({ ".open.odg.swp": "ada" });
  await they({ "open.odg": binary(2), "shut.odg": binary(2) });
  a.write({ "open.odg": binary(3), "shut.odg": binary(3) });
  await lands(binary(3), "shut.odg");
  await soon(conflicts).toMatchObject([{ path: "open.odg" }]);
});

test("a file that the project holds is watched, though it is named like a leftover", async () => {
  const { a, they, lands } = await watched({ "a.tmp": "1\n", "node_modules/x/a.js": "1\n" });
  await they({ other: "1" });
  for (const path of ["a.tmp", "node_modules/x/a.js"]) {
    a.write({ [path]: "2\n" });
    await lands("2\n", path);
  }
});
