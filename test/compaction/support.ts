import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { TestServer } from "../support/server.ts";

export const QUICK_SWEEPS = ["--grace-seconds", "1", "--sweep-seconds", "1"];

/** Binary, and so a large file, but with its words in plain sight. */
export const binary = (words) => Buffer.from(`\0${words}\0`);

export function put(project, files, message = "Edit") {
  const entries = Object.entries(files).map(([path, content]) => ({
    path,
    overwrite: true,
    ...(content === null ? { delete: true } : { base64: Buffer.from(content).toString("base64") }),
  }));
  return project.commit({ message, files: entries });
}

/** After it, `count.txt` holds the seq at each of the next `times` changes. */
export async function count(project, times) {
  const { seq } = await project.state();
  for (let next = seq + 1; next <= seq + times; next++)
    await put(project, { "count.txt": `${next}\n` }, `Count ${next}`);
}

/** Another process on the same data folder. */
export function twinOf(server, options) {
  return Object.assign(new TestServer(), { data: server.data }).start(options);
}

export async function repositoriesOf(server, project) {
  return readdirSync(join(server.data, "repositories", (await project.state()).id)).sort();
}

/** The files of a data folder that hold `words`, with every Git pack read object by object. */
export function filesHolding({ data }, words) {
  return readdirSync(data, { recursive: true })
    .map((name) => join(data, name))
    .filter((path) => contentOf(path)?.includes(words));
}

function contentOf(path) {
  try {
    if (!path.endsWith(".pack") || basename(dirname(path)) !== "pack") return readFileSync(path);
    const env = { PATH: process.env.PATH, GIT_OBJECT_DIRECTORY: dirname(dirname(path)) };
    return execFileSync("git", ["cat-file", "--batch-all-objects", "--batch"], {
      env,
      maxBuffer: 2 ** 28,
      stdio: "pipe",
    });
  } catch (error) {
    if (error.code === "EISDIR" || !existsSync(path)) return undefined;
    throw error;
  }
}

/** Sends a large file without naming it in a change. */
export async function upload(server, project, bytes) {
  const pointer = { oid: hash("sha256", bytes), size: bytes.length };
  const batch = { operation: "upload", objects: [pointer] };
  const reply = await server.admin.http("POST", `${project.gitPath}/info/lfs/objects/batch`, batch);
  await fetch((await reply.json()).objects[0].actions.upload.href, { method: "PUT", body: bytes });
  return pointer;
}
