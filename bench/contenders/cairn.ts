import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { CLIENT } from "../../test/support/clients.ts";
import type { TestServer } from "../../test/support/server.ts";
import type { Files } from "../support/content.ts";
import { startCairn } from "../support/programs.ts";
import { type Contender, post, untilAccepted } from "./contender.ts";

/** Gives the words that start a client. */
export type Client = (server: TestServer) => Promise<string[]>;

/** Through the links that `npm link` makes, as a user starts it. */
export const packaged: Client = async ({ cli, sandbox }) => {
  const prefix = sandbox.folder();
  for (const folder of ["bin", "lib/node_modules"]) mkdirSync(join(prefix, folder), { recursive: true });
  symlinkSync(join(cli, "../.."), join(prefix, "lib/node_modules/cairn-forge"));
  symlinkSync("../lib/node_modules/cairn-forge/dist/cairn.cjs", join(prefix, "bin/cairn"));
  return [join(prefix, "bin/cairn")];
};

const chosen: Client = CLIENT === "node" ? async ({ cli }) => [process.execPath, cli] : packaged;

/** Cairn as it comes: tokens, the contract, fsync and the outbox are all on. */
export async function cairn(files: Files, name = "Cairn", client = chosen): Promise<Contender> {
  const server = await startCairn();
  const { admin, sandbox, url } = server;
  const project = { name: "bench" };
  await admin.ok(["create", project.name, "--from", sandbox.folder(files)]);
  const agent = await server.agent(project, "agent");
  const [program, ...words] = await client(server);
  const ok = async (args: string[], cwd?: string) => {
    const ran = await sandbox.run(program, [...words, ...args, "--json"], { cwd, env: agent.env });
    assert.equal(ran.code, 0, ran.stdout + ran.stderr);
    return JSON.parse(ran.stdout);
  };
  return {
    name,
    sandbox,
    gitUrl: agent.gitUrl(project),
    forgetCheckouts: () =>
      rmSync(join(sandbox.env.HOME, ".cache/cairn/projects"), { recursive: true, force: true }),
    start: () => ok(["--version"]),
    checkout: (dir) => ok(["checkout", project.name, dir]),
    submit: async (cwd) => (await ok(["submit", "-m", "Edit"], cwd)).attempts,
    sync: (cwd) => ok(["sync"], cwd),
    download: (cwd, path) => ok(["download", path], cwd),
    async createProject(name) {
      await post(`${url}/api/v1/projects`, { name }, { authorization: `Bearer ${admin.token}` });
      return admin.gitUrl({ name });
    },
    commit(path, text) {
      const headers = { authorization: `Bearer ${agent.token}`, "idempotency-key": randomUUID() };
      const changeSet = { message: "Add", files: [{ path, text }] };
      return untilAccepted(() => post(`${url}/api/v1/projects/${project.name}/changes`, changeSet, headers));
    },
  };
}
