import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { textOf } from "../../test/support/server.ts";
import { assertHolds, hashOf, makeNotes, notePath, noteText, writeRandomFile } from "../support/content.ts";
import { time } from "../support/measure.ts";
import { listen, startCairn } from "../support/programs.ts";
import { figure, startTable } from "../support/report.ts";
import { createFrom, rewrite } from "./projects.ts";

const ROUND_TRIP_MS = 50;

/**
 * Holds every byte for half a round trip each way. A round trip is counted whenever the client speaks
 * first or after the server. On a real network each connection's handshake costs one more.
 */
async function startSlowProxy(serverPort: number) {
  const counts = { connections: 0, roundTrips: 0 };
  const later = (act: () => void) => setTimeout(act, ROUND_TRIP_MS / 2);
  function relay(from: Socket, to: Socket) {
    from.on("data", (chunk) => later(() => to.write(chunk)));
    from.on("end", () => later(() => to.end()));
    from.on("error", () => to.destroy());
  }
  const proxy = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const server = connect({ host: "127.0.0.1", port: serverPort, noDelay: true, allowHalfOpen: true });
    let isAsking = false;
    counts.connections++;
    client.on("data", () => {
      if (!isAsking) counts.roundTrips++;
      isAsking = true;
    });
    server.on("data", () => {
      isAsking = false;
    });
    relay(client, server);
    relay(server, client);
  });
  return { url: `http://127.0.0.1:${await listen(proxy)}`, counts };
}

export async function measureDelay(): Promise<void> {
  const server = await startCairn();
  const files = makeNotes(200);
  const project = await createFrom(server, server.sandbox.folder(files));
  const { url, counts } = await startSlowProxy(server.port);
  const agent = server.user((await server.agent(project, "agent")).token, url);
  const cwd = server.sandbox.folder();
  const printRow = startTable(`With ${ROUND_TRIP_MS} ms between client and server, by the CLI.`, [
    "Work",
    "ms",
    "Round trips",
    "Connections",
  ]);
  async function step(title: string, ...args: string[]) {
    Object.assign(counts, { connections: 0, roundTrips: 0 });
    const ms = await time(() => agent.ok(args, { cwd }));
    printRow([title, ...[ms, counts.roundTrips, counts.connections].map(figure)]);
  }

  await step("checkout", "checkout", project.name, cwd);
  await step("status", "status");
  appendFileSync(join(cwd, notePath(0)), noteText());
  await step("submit one file", "submit", "-m", "Edit");
  files[notePath(0)] = await textOf(project, notePath(0));
  files[notePath(1)] = noteText();
  await rewrite(project, notePath(1), files[notePath(1)]);
  await step("sync one change", "sync");
  assertHolds(cwd, files);
  await step("changes", "changes");

  const hash = await writeRandomFile(join(cwd, "large.bin"), 1e6);
  await step("submit a 1 MB binary", "submit", "-m", "Add");
  await writeRandomFile(join(cwd, "larger.bin"), 5e6);
  await step("submit a 5 MB binary", "submit", "-m", "Add");
  assert.deepEqual((await agent.ok(["evict", "large.bin"], { cwd })).paths, ["large.bin"]);
  await step("download the first", "download", "large.bin");
  assert.equal(await hashOf(join(cwd, "large.bin")), hash);
}
