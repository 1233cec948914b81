// A day's jobs in one project, through each door. Every step checks its own result.
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Checkout, type ProjectClient } from "../../src/client/index.ts";
import { type Folder, textOf } from "../../test/support/server.ts";
import { noteText } from "../support/content.ts";
import { rewrite } from "./projects.ts";
import type { Stopwatch } from "./stopwatch.ts";

export interface Workplace {
  project: ProjectClient;
  /** An agent's checkout. */
  folder: Folder;
  /** A note beside the project's first file, which the jobs write and read. */
  path: string;
  watch: Stopwatch;
}

const RARE_WORD = "quokka";
const rareNote = () => `${noteText()}${RARE_WORD}\n`;
const parentOf = (path: string) => path.replace(/\/[^/]+$/, "");

export const DOORS = { cli: commandLine, history, sdk, http, mcp, git: stockGit, upkeep };

export async function throughDoors(names: string[], place: Workplace): Promise<void> {
  await place.folder.save({ [place.path]: noteText() });
  for (const name of names) await DOORS[name](place);
}

async function commandLine({ project, folder, path, watch }: Workplace) {
  await watch.often("CLI status", async () => assert.deepEqual((await folder.ok("status")).changed, []));
  await watch.often(
    "CLI submit",
    async () => assert.ok((await folder.ok("submit", "-m", "Edit")).paths.includes(path)),
    () => folder.write({ [path]: noteText() }),
  );
  await watch.often(
    "CLI sync",
    async () => assert.deepEqual((await folder.ok("sync")).incoming, [path]),
    () => rewrite(project, path, rareNote()),
  );
  const grep = async () => assert.equal((await folder.ok("grep", RARE_WORD)).matches[0].path, path);
  await watch.once("CLI grep, the first", grep);
  await watch.often("CLI grep", grep);
  const find = async () => assert.equal((await folder.ok("find", RARE_WORD)).results[0].path, path);
  await watch.once("CLI find, the first", find);
  await watch.often("CLI find", find);
}

async function history({ folder, path, watch }: Workplace) {
  const { seq } = await folder.ok("status");
  const lists = (title: string, key: string, ...args: string[]) =>
    watch.often(`CLI ${title}`, async () => assert.ok((await folder.ok(...args))[key].length > 0));
  await lists("changes", "changes", "changes", "--since", `${seq - 1}`);
  await lists("log PATH", "changes", "log", path);
  await lists("diff SEQ", "files", "diff", `${seq}`);
  await lists("blame", "lines", "blame", path);
  let last = seq;
  await watch.often("CLI undo", async () => assert.equal((await folder.ok("undo", `${last}`)).seq, ++last));
}

async function sdk({ project, folder, path, watch }: Workplace) {
  const checkout = Checkout.open(folder.dir, { cairn: folder.user.sdk });
  await watch.often(
    "SDK submit",
    async () => assert.deepEqual((await checkout.submit({ message: "Edit" })).paths, [path]),
    () => folder.write({ [path]: noteText() }),
  );
  await watch.often(
    "SDK sync",
    async () => assert.deepEqual((await checkout.sync()).incoming, [path]),
    () => rewrite(project, path),
  );
}

async function http({ project, path, watch }: Workplace) {
  let text = "";
  await watch.often("HTTP commit", async () => {
    text = rareNote();
    assert.deepEqual((await rewrite(project, path, text)).paths, [path]);
  });
  await watch.often("HTTP read", async () => assert.equal(await textOf(project, path), text));
  await watch.often("HTTP list", async () =>
    assert.ok((await project.list(parentOf(path), { limit: 20 })).entries.length > 0),
  );
}

export async function connectMcp({ user }: Folder, project: ProjectClient) {
  const client = new Client({ name: "bench", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${user.token}` } };
  const url = new URL(`/mcp?project=${project.name}`, user.url);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  return {
    async call(name: string, input: Record<string, unknown>) {
      const { isError, content } = await client.callTool({ name, arguments: input });
      assert.ok(!isError, JSON.stringify(content));
      return content;
    },
    close: () => client.close(),
  };
}

async function mcp({ project, folder, path, watch }: Workplace) {
  const client = await connectMcp(folder, project);
  const calls = {
    read: { path },
    append: { path, text: "One more line\n", message: "Add" },
    list: { path: parentOf(path) },
    grep: { pattern: RARE_WORD },
  };
  for (const [name, input] of Object.entries(calls))
    await watch.often(`MCP ${name}`, () => client.call(name, input));
  await client.close();
}

async function stockGit({ project, folder, path, watch }: Workplace) {
  const clone = await watch.once("git clone", () => folder.user.clone(project));
  await watch.often(
    "git pull",
    () => clone.git("pull", "--quiet", "--ff-only"),
    () => rewrite(project, path),
  );
  await watch.often(
    "git push",
    () => clone.git("push", "--quiet"),
    () => clone.commit({ [path]: noteText() }),
  );
  assert.equal(await textOf(project, path), clone.read(path));
}

async function upkeep({ project, folder, path, watch }: Workplace) {
  await watch.once("HTTP fork", () => project.fork(`${project.name}-fork`));
  await watch.once("HTTP compact", () => project.compact());
  await watch.once("CLI sync after that", () => folder.ok("sync"));
  assert.equal(await textOf(project, path), folder.read(path));
}
