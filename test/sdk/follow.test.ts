import { expect, test, vi } from "vitest";
import { sharedServer } from "../support/shared-server.ts";
import { Gateway } from "./gateway.ts";

const server = sharedServer();

const append = (project, message = "Note é") =>
  project.commit({ message, files: [{ path: "log.md", append: "x\n" }] });
const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);
const until = (check) => vi.waitFor(check, { timeout: 60_000 });

/** Follows in the background. `ended` gives the error, if there was one. */
function reader(project, options = { since: 0 }) {
  const stop = new AbortController();
  const [seqs, states] = [[], []];
  const onConnection = (isLive) => states.push(isLive);
  const read = async () => {
    for await (const { seq } of project.follow({ ...options, onConnection, signal: stop.signal }))
      seqs.push(seq);
  };
  const ended = read().catch((error) => error);
  const finish = async (expected) => {
    await until(() => expect(seqs).toEqual(expected));
    stop.abort();
    expect(await ended).toBeUndefined();
  };
  return { seqs, states, ended, finish, connected: () => until(() => expect(states).toContain(true)) };
}

test("readers that join at any moment each get every change once, in order", async () => {
  const project = await server.project();
  const readers = [];
  for (let round = 0; round < 12; round++) {
    readers.push(reader(project));
    await Promise.all(upTo(20).map((n) => append(project, "é".repeat(n === 7 ? 60_000 : n))));
  }
  for (const { finish } of readers) await finish(upTo(240));
  expect(server.log).not.toContain("Warning");
});

test("it carries on over a kill and a clean stop, from a seq or from the head", async () => {
  const project = await server.project({ a: "1" });
  const [all, fresh] = [reader(project), reader(project, {})];
  await fresh.connected();
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    await server.stop(signal);
    await server.start();
    await append(project);
  }
  await all.finish([1, 2, 3]);
  await fresh.finish([2, 3]);
  expect(fresh.states.slice(0, 3)).toEqual([true, false, true]);
});

test("an event that is cut in half comes again whole", async () => {
  const project = await server.project();
  for (const _ of upTo(6)) await append(project);
  const gateway = await Gateway.before(server);
  for (const cutAfter of [50, 301, 422]) gateway.fail(/changes/, { cutAfter });
  await reader(server.user(server.adminToken, gateway.url).sdk.project(project.name)).finish(upTo(6));
  expect(gateway.seen.length).toBe(4);
  gateway.close();
});

test("nothing reaches a revoked token, and a quiet feed ends too", async () => {
  const project = await server.project();
  const [revoked, expiring] = [
    await server.agent(project, "a"),
    await server.agent(project, "b", { ttlSeconds: 3 }),
  ];
  const [first, second] = [revoked, expiring].map(({ sdk }) => reader(sdk.project(project.name)));
  await first.connected();
  await server.admin.sdk.revokeToken(revoked.tokenId);
  await append(project);
  expect(await first.ended).toMatchObject({ code: "unauthorized" });
  expect(first.seqs).toEqual([]);
  expect(await second.ended).toMatchObject({ code: "unauthorized" });
});

test("a removed member's agent gets nothing more, and the others stay connected", async () => {
  const project = await server.project();
  const [leaving, staying] = await Promise.all(
    ["leaving", "staying"].map(async (name) => {
      const { sdk } = server.user((await project.addMember(name, "read")).token);
      const { token } = await sdk.createToken({ name: "agent", projects: [project.name] });
      return reader(server.user(token).sdk.project(project.name));
    }),
  );
  await Promise.all([leaving.connected(), staying.connected()]);
  await project.removeMember("leaving");
  await append(project);
  expect([(await leaving.ended).code, leaving.seqs]).toEqual(["unauthorized", []]);
  await staying.finish([1]);
  expect(staying.states).toEqual([true]);
});

test("a seq past the head and a deleted project are errors", async () => {
  const project = await server.project();
  expect(await reader(project, { since: 5 }).ended).toMatchObject({ code: "diverged" });
  const { connected, ended } = reader(project);
  await connected();
  await project.delete();
  expect(await ended).toMatchObject({ code: "not-found" });
});
