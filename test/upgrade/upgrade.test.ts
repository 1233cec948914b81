import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import { describe, expect, onTestFinished, test } from "vitest";
import { Assistant } from "../oauth/support.ts";
import { bytesIn } from "../storage/versions.ts";
import { lacks } from "../support/needs.ts";
import { CLI, readFiles } from "../support/sandbox.ts";
import { TestServer, textOf } from "../support/server.ts";
import { eventually, Postgres } from "../support/services.ts";
import { startReceiver } from "../webhooks/receiver.ts";
import { makeData, PLAN, QUESTIONS, VIDEOS } from "./old-data.ts";
import { buildRelease, RELEASES } from "./releases.ts";

const DATABASES = [
  { name: "SQLite", skip: false, open: async () => [] },
  {
    name: "PostgreSQL",
    skip: lacks("postgres"),
    async open() {
      const postgres = await new Postgres().start();
      onTestFinished(() => postgres.remove());
      return ["--db", await postgres.newDatabase()];
    },
  },
];

const answersOf = ({ admin }) => pMap(QUESTIONS, (question) => admin.ok(question), { concurrency: 4 });

async function expectWhole(server, old, answers) {
  const deal = server.admin.sdk.project("deal");
  expect(await answersOf(server)).toMatchObject(answers);
  expect(await deal.contract()).toMatchObject({ compactKeep: 1, maxFiles: 77 });
  expect((await deal.state()).archive.epochs).toBe(1);
  for (const name of ["deal", "trial"]) {
    for (const [index, video] of VIDEOS.entries()) {
      const { bytes } = await server.admin.sdk.project(name).read("video.bin", { at: index + 1 });
      expect(video.equals(bytes)).toBe(true);
    }
  }
  const range = await server.admin.http("GET", deal.route("/files/video.bin"), undefined, {
    range: "bytes=5-9",
  });
  expect(Buffer.from(await range.arrayBuffer())).toEqual(VIDEOS[1].subarray(5, 10));

  const as = ({ token }) => server.user(token).sdk.project("deal");
  expect(await textOf(as(old.agent), "notes.md")).toBe("one\ntwo\nthree\n");
  expect(await textOf(as(old.member), "notes.md")).toBe("one\ntwo\nthree\n");
  await expect(as(old.member).write("no.md", "No\n")).rejects.toMatchObject({ code: "forbidden" });
  await expect(as(old.revoked).state()).rejects.toMatchObject({ code: "unauthorized" });

  const assistant = await Assistant.register(server.url);
  const tokens = await assistant.connect(server.user(old.member.token), [deal]);
  expect(await assistant.reach(await assistant.refresh(tokens), deal)).toBe("read");

  await eventually(async () => {
    expect((await deal.grep({ pattern: "5,120" })).matches).toMatchObject([{ path: "report.pdf" }]);
    expect((await deal.find({ question: "revenue" })).results[0].path).toBe("report.pdf");
  });
  const { wiki } = server.admin.sdk.project("handbook");
  expect(JSON.stringify(await wiki.page("Plan"))).toContain("revenue.md");
  expect(JSON.stringify(await wiki.page("Revenue"))).toContain("report.pdf");
}

/** The two versions of the video have most of their bytes in common. */
async function expectShrunk(server) {
  const deal = server.admin.sdk.project("deal");
  const dir = join(server.data, "objects", (await deal.state()).id);
  await eventually(async () => {
    expect(bytesIn(dir)).toBeLessThan(1_600_000);
    expect((await deal.state()).usage.storedBytes).toBe(bytesIn(dir));
  });
  for (const [index, video] of VIDEOS.entries())
    expect(video.equals((await deal.read("video.bin", { at: index + 1 })).bytes)).toBe(true);
}

async function expectWorkCarriesOn({ desk, theirs }) {
  const before = desk.files();
  expect((await desk.json("status")).conflicts).toMatchObject([{ path: "plan.md" }]);
  expect(desk.files()).toEqual(before);
  expect(desk.read("_parsed/report.pdf.txt")).toContain("5,120");
  await desk.ok("resolve", "plan.md", "--mine");
  expect((await desk.ok("submit", "-m", "Finish")).seq).toBe(6);
  await theirs.ok("sync");
  const { "video.bin": _, "report.pdf": __, ...texts } = theirs.files();
  expect(texts).toEqual({
    "plan.md": PLAN("Ada", "June"),
    "notes.md": "ONE\ntwo\nthree\n",
    "café.csv": "id,name\r\n1,René\r\n",
    "new.md": "Unsaved\n",
  });
  await desk.ok("undo", "2");
  await desk.ok("download", "video.bin");
  expect(desk.bytes("video.bin").equals(VIDEOS[0])).toBe(true);
}

describe.each(RELEASES)("what version $version stored", (release) => {
  for (const { name, skip, open } of DATABASES) {
    test.skipIf(skip)(
      `in ${name}, in a checkout and in a backup opens whole`,
      { timeout: 600_000 },
      async () => {
        const [storage, receiver] = [await open(), await startReceiver()];
        const options = { args: [...storage, "--webhook-allow", "127.0.0.1"] };
        const server = Object.assign(new TestServer(), { cli: buildRelease(release) });
        await server.start(options);
        onTestFinished(() => server.remove());
        const old = await makeData(server, { hookUrl: receiver.url, storage });
        const answers = await answersOf(server);
        await server.stop();

        // A restore reads revocations from the old database as it is, without the later tables.
        server.cli = CLI;
        const early = ["--data", join(server.sandbox.folder(), "data"), "--newer", storage[1] ?? server.data];
        expect(await server.admin.ok(["backup", "restore", old.backup, ...early])).toHaveProperty(
          "revocations",
        );

        await server.start({ args: [...options.args, "--sweep-seconds", "2"] });
        await expectWhole(server, old, answers);
        await expectShrunk(server);
        await expectWorkCarriesOn(old);
        await eventually(() => expect(receiver.seqs()).toEqual([2, 3, 4, 5, 6, 7]));
        expect(receiver.verified(old.secret)).toHaveLength(6);
        expect(await server.admin.ok(["verify", "--data", server.data, ...storage])).toMatchObject({
          projects: 3,
        });

        const copy = new TestServer(server.sandbox, join(server.sandbox.folder(), "data"));
        const untouched = readFiles(old.backup);
        await server.admin.ok(["verify", "--data", old.backup]);
        await server.admin.ok(["backup", "restore", old.backup, "--data", copy.data, "--keep-access"]);
        expect(isDeepStrictEqual(readFiles(old.backup), untouched), "the backup is unchanged").toBe(true);
        await copy.start({ args: ["--webhook-allow", "127.0.0.1"] });
        onTestFinished(() => copy.stop());
        await expectWhole(copy, old, answers);
        await copy.admin.sdk.project("deal").write("later.md", "Later\n");
        await eventually(() => expect(receiver.verified(old.secret).at(-1).data.paths).toEqual(["later.md"]));
      },
    );
  }
});
