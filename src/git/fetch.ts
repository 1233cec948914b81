import { createInterface } from "node:readline";
import { removeFolder } from "../system/files.ts";
import type { Repository } from "./repository.ts";
import { startGit } from "./run.ts";

/** Those of `oids` that the history of `head` does not hold. Newer history is searched first. */
export async function unreachable(
  repository: Repository,
  head: string | null,
  oids: Iterable<string>,
): Promise<string[]> {
  const missing = new Set(oids);
  if (head) missing.delete(head);
  if (!head || missing.size === 0) return [...missing];
  const args = ["rev-list", "--objects", "--no-object-names", "--in-commit-order", head];
  const { child, finished } = startGit(repository.context, args);
  // Killing Git below is no failure.
  finished.catch(() => {});
  for await (const oid of createInterface({ input: child.stdout })) {
    if (missing.delete(oid) && missing.size === 0) {
      child.kill();
      child.stdout.destroy();
      return [];
    }
  }
  await finished;
  return [...missing];
}

/** Git's answer to one fetch request. Git serves any object here, so the caller checks the wants first. */
export async function* uploadPack(
  repository: Repository,
  request: { head: string | null; body: Buffer; version: 0 | 2 },
): AsyncGenerator<Buffer> {
  const gitDir = repository.scratch.makeGitDir(request.head);
  const config = {
    ...repository.context.config,
    "uploadpack.allowFilter": "true",
    "uploadpack.allowAnySHA1InWant": "true",
    // This filter reads a blob by its id, reachable or not.
    "uploadpackfilter.sparse:oid.allow": "false",
  };
  const context = { ...repository.context, gitDir, config, protocol: `version=${request.version}` };
  const { child, finished } = startGit(context, ["upload-pack", "--stateless-rpc", "--strict", gitDir]);
  // Git tells the client about a failure in its own reply.
  const ended = finished.catch(() => {});
  child.stdin.end(request.body);
  try {
    yield* child.stdout;
  } finally {
    child.kill();
    ended.then(() => removeFolder(gitDir)).catch(() => {});
  }
}
