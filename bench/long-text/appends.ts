import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { median, time } from "../support/measure.ts";
import { startCairn } from "../support/programs.ts";
import { figure, startTable } from "../support/report.ts";
import { FORMATS, writeText } from "./texts.ts";

const PATH = "app.log";
/** Background work that follows a write has ended by then. */
const SETTLE_MS = 15_000;

export async function measureAppends(sizes: number[], samples: number): Promise<void> {
  const printRow = startTable(
    `One line is appended. Medians of ${samples}, in ms and KiB. Disk is the data folder's growth without its caches, for each append, ${SETTLE_MS / 1000} s later.`,
    ["Log, MiB", "API", "its CPU", "Submit", "its traffic", "Sync", "its traffic", "Disk"],
  );
  for (const mib of sizes) printRow([mib, ...(await measure(mib, samples))].map(figure));
}

async function measure(mib: number, samples: number): Promise<number[]> {
  const server = await startCairn();
  const project = await server.project();
  const meter = await startMeter(server.url);
  const checkout = async (name: string) =>
    server.user((await server.agent(project, name)).token, meter.url).checkout(project);
  const [writer, reader] = [await checkout("writer"), await checkout("reader")];
  let count = writeText(writer.path(PATH), "log", mib);
  await writer.ok("submit", "-m", "Add");
  await reader.ok("sync");
  await reader.ok("download", PATH);
  await sleep(SETTLE_MS);
  const diskKib = () =>
    Number.parseInt(
      execFileSync("du", ["-sk", "--exclude=cache", "--exclude=scratch", server.data], { encoding: "utf8" }),
      10,
    );
  const before = diskKib();
  const metered = async (work: () => Promise<unknown>) => {
    meter.bytes = 0;
    return [await time(work), meter.bytes / 1024];
  };
  const rounds: number[][] = [];
  for (let round = 0; round < samples; round++) {
    appendFileSync(writer.path(PATH), FORMATS.log.line(count++));
    const submit = await metered(() => writer.ok("submit", "-m", "Append"));
    rounds.push([...submit, ...(await metered(() => reader.ok("sync")))]);
  }
  assert(reader.bytes(PATH).equals(writer.bytes(PATH)));
  const cpuMs = () => {
    const fields = readFileSync(`/proc/${server.running.child.pid}/stat`, "latin1").split(") ")[1].split(" ");
    return 10 * (Number(fields[11]) + Number(fields[12]));
  };
  const append = () =>
    project.commit({ message: "Append", files: [{ path: PATH, append: FORMATS.log.line(count++) }] });
  // The first one reads the file for its encoding.
  await append();
  const cpuBefore = cpuMs();
  for (const round of rounds) round.unshift(await time(append));
  const cpu = (cpuMs() - cpuBefore) / samples;
  for (const round of rounds) round.splice(1, 0, cpu);
  await sleep(SETTLE_MS);
  const grown = (diskKib() - before) / (2 * samples + 1);
  await server.remove();
  return [...rounds[0].map((_, column) => median(rounds.map((round) => round[column]))), grown];
}

/** A relay that counts the bytes in both directions. */
async function startMeter(target: string) {
  const meter = { bytes: 0, url: "" };
  const relay = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: Number(new URL(target).port), host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      from.on("data", ({ length }) => {
        meter.bytes += length;
      });
      from.on("error", () => to.destroy()).pipe(to);
    }
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  meter.url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  return meter;
}
