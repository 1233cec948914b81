import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { assemblePdf, makeMail, makePdf, makeZip } from "../support/documents.ts";
import { CLI } from "../support/sandbox.ts";
import { drawAt } from "../support/scans.ts";
import { TestServer } from "../support/server.ts";
import { buildRelease, RELEASES } from "./releases.ts";

const statement = assemblePdf([
  [
    drawAt(50, 700, "Details") + drawAt(200, 700, "Out") + drawAt(300, 700, "In"),
    drawAt(50, 685, "Refund") + drawAt(300, 685, "120.00"),
  ]
    .join(" ")
    .replaceAll("ETBT", "ET BT"),
]);
const FILES = {
  "statement.pdf": statement,
  "bundle.zip": makeZip({ "permit.txt": "The crane permit" }),
  "old.mbox": `From ada Mon Jan  1 00:00:00 2024\n${makeMail("Lunch", { "menu.pdf": makePdf(["Kippers"]) })}`,
};

test.each(RELEASES)(
  "what version $version parsed is served until it has been parsed again",
  { timeout: 600_000 },
  async (release) => {
    const server = Object.assign(new TestServer(), { cli: buildRelease(release) });
    await server.start();
    onTestFinished(() => server.remove());
    await server.admin.ok(["create", "deal", "--from", server.sandbox.folder(FILES)]);
    const desk = await server.admin.checkout({ name: "deal" });
    await desk.ok("sync", "--wait-text");
    const found = async (name = "deal") => {
      const { matches } = await server.admin.sdk.project(name).grep({ pattern: "Refund|crane|Kippers" });
      return matches.map(({ text }) => text).sort();
    };
    await server.admin.ok(["grep", "Refund", "--project", "deal"]);
    await server.stop();

    // Without the worker's role nothing is parsed.
    server.cli = CLI;
    await server.start({ args: ["--role", "control", "proxy", "git"] });
    const fresh = await server.admin.checkout({ name: "deal" });
    for (const folder of [desk, fresh]) {
      expect(await folder.ok("sync")).toMatchObject({ pending: 3 });
      expect(folder.read("_parsed/statement.pdf.txt")).toContain("Refund 120.00");
      expect(folder.manifest()).toMatchObject([
        { path: "bundle.zip", status: "unsupported", outdated: true },
        { path: "old.mbox", status: "pending" },
        { path: "statement.pdf", status: "ready", outdated: true },
      ]);
    }
    expect(await found()).toEqual(["Refund 120.00"]);
    await server.admin.ok(["fork", "deal", "trial"]);
    expect(await found("trial")).toEqual(["Refund 120.00"]);

    // Another process parses, so this one must notice by itself.
    const worker = new TestServer(server.sandbox, server.data);
    await worker.serve({ args: ["--role", "worker"] });
    onTestFinished(() => worker.stop());
    const texts = ["Kippers", "Refund\t\t120.00", "The crane permit"];
    for (const folder of [desk, fresh]) {
      expect(await folder.ok("sync", "--wait-text")).toMatchObject({ pending: 0 });
      const parsed = Object.keys(FILES).map((path) => folder.read(`_parsed/${path}.txt`));
      for (const text of texts) expect(parsed.join("")).toContain(text);
      expect(folder.manifest().filter(({ status, outdated }) => outdated || status !== "ready")).toEqual([]);
    }
    expect(await found()).toEqual(texts);
    await expect.poll(() => found("trial"), { timeout: 60_000 }).toEqual(texts);
    const stored = () =>
      readdirSync(join(server.data, "objects"), { recursive: true }).filter((name) => /text\/./.test(name));
    await expect.poll(stored).toHaveLength(6);
  },
);
