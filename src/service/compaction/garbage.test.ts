import { hash } from "node:crypto";
import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { bareProject } from "../../../test/support/service.ts";
import { runGit } from "../../git/run.ts";
import { push } from "../accept/push.ts";
import { submit } from "../accept/submit.ts";
import { collectUploads } from "./garbage.ts";
import { survey } from "./stored-bytes.ts";

const lfs = { oid: "a".repeat(64), size: 1 };
const grant = { actor: { name: "ada", kind: "person" }, role: "owner" };

/** A project with one upload that is due for collection, and a writer who is about to name it. */
async function race() {
  const { project, ledger, store } = await bareProject();
  await store.put(`p/lfs/${lfs.oid}`, [Buffer.from([0])]);
  const changeSet = { message: "Name it", files: [{ path: "a.bin", lfs }] };
  return {
    project,
    ledger,
    store,
    collect: async () => collectUploads(project, await survey(project), -1000),
    name: () =>
      submit(project, { grant, changeSet }).then(
        () => "landed",
        (error) => error.violations[0].rule,
      ),
    isStored: async () => (await store.size(`p/lfs/${lfs.oid}`)) !== undefined,
  };
}

/** Runs `interruption` just before the next call of a method. */
function before(object, method, interruption) {
  const original = object[method].bind(object);
  vi.spyOn(object, method).mockImplementationOnce(async (...args) => {
    await interruption();
    return original(...args);
  });
}

test("a change that lands after the collector has chosen its files spares them", async () => {
  const { ledger, collect, name, isStored } = await race();
  before(ledger, "advance", async () => expect(await name()).toBe("landed"));
  await collect();
  expect(await isStored()).toBe(true);
});

test("a change that was checked before the collection is checked again", async () => {
  const { project, collect, name } = await race();
  before(project, "advance", collect);
  expect(await name()).toBe("missing-object");
});

test("a file that goes while a change is being checked is missing like any other", async () => {
  const { store, collect, name } = await race();
  before(store, "read", collect);
  expect(await name()).toBe("missing-object");
});

test("an upload that goes while it is searched for secrets, or before it is merged, is missing too", async () => {
  const { project, store, collect } = await race();
  const text = Buffer.from("A line\n".repeat(20_000));
  const upload = { oid: hash("sha256", text), size: text.length };
  const send = (file) =>
    submit(project, { grant, changeSet: { message: "Edit", files: [{ path: "a.log", ...file }] } });
  const missing = { violations: [{ path: "a.log", rule: "missing-object" }] };
  await store.put(`p/lfs/${upload.oid}`, [text]);
  before(project.cell.largeFiles, "read", collect);
  await expect(send({ lfs: upload })).rejects.toMatchObject(missing);

  for (const text of ["First\n", "Second\n"]) await send({ text, overwrite: true });
  await expect(send({ lfs: upload, base: 1 })).rejects.toMatchObject(missing);
});

test("a change that still sees a file that is being removed waits alone, and is checked again", async () => {
  const { project, store, collect, name } = await race();
  const write = (path) =>
    submit(project, { grant, changeSet: { message: "Add", files: [{ path, text: "" }] } });
  let outcome: Promise<string>;
  before(store, "remove", async () => {
    await new Promise((resolve) => {
      before(project.cell.ledger, "submitted", resolve);
      outcome = name();
    });
    // The first may join the waiting change's group, and the second comes after it.
    for (const path of ["b.md", "c.md"]) await write(path);
  });
  await collect();
  expect(await outcome).toBe("missing-object");
});

test("a collector that died holds a change up only until its announcement lapses", async () => {
  const { project, ledger, name } = await race();
  const removals = [{ id: "dead", oids: [lfs.oid], untilMs: Date.now() + 50 }];
  await ledger.advance("p", { from: await project.head(), to: { maintenance: { removals } } });
  expect(await name()).toBe("landed");
});

test("a collector whose announcement has lapsed does not announce again and go on", async () => {
  const { project, store, collect, name, isStored } = await race();
  // With a pack in the project, the collector must announce a second time, to rewrite layouts.
  await store.put("p/packs/shared-0", []);
  onTestFinished(() => vi.useRealTimers());
  vi.spyOn(project.cell.proposals.holds, "among").mockImplementation(async () => {
    if ((await project.head()).maintenance?.removals?.length > 0) {
      vi.setSystemTime(Date.now() + 60_000);
      expect(await name()).toBe("landed");
    }
    return new Map();
  });
  await expect(collect()).rejects.toMatchObject({ code: "unavailable" });
  expect(await isStored()).toBe(true);
});

test("a push of a file that is being removed holds up no other writer either", async () => {
  const { project, store, collect } = await race();
  const elsewhere = (await bareProject()).project.repository(1);
  await elsewhere.create();
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${lfs.oid}\nsize 1\n`;
  const file = (path, text) => `M 644 inline ${path}\ndata ${text.length}\n${text}`;
  const commands = [
    "commit refs/test\nmark :1\ncommitter A <a@example.com> 0 +0000\ndata 3\nAdd",
    file(".gitattributes", "a.bin filter=lfs diff=lfs merge=lfs -text\n"),
    file("a.bin", pointer),
    "get-mark :1\nreset refs/test\n",
  ];
  const git = (args, input) => runGit(elsewhere.context, args, input);
  const to = (await git(["fast-import", "--quiet"], commands.join("\n"))).toString().trim();
  const pack = Readable.from(await git(["pack-objects", "--revs", "--stdout"], `${to}\n`));
  let outcome: Promise<string>;
  before(store, "remove", async () => {
    await new Promise((resolve) => {
      before(project, "takeDraft", resolve);
      outcome = push(project, { grant, from: null, to, pack }).catch((error) => error.code);
    });
    await submit(project, { grant, changeSet: { message: "Add", files: [{ path: "b.md", text: "" }] } });
  });
  await collect();
  expect(await outcome).toBe("stale-base");
});
