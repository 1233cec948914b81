import { Readable } from "node:stream";
import { makeZip } from "client-zip";
import { joinPath, splitPath } from "../../model/paths.ts";
import { EXECUTABLE, FOLDER, type Version } from "../../model/version.ts";
import type { ProjectView } from "./view.ts";

/** A folder's real bytes as a zip, which unpacks into the folder `name`. Each file is opened only when the reader gets to it. */
export async function zipFolder(view: ProjectView, path: string, rootName: string) {
  const { project, seq } = view;
  const entry = await view.requireEntry(path);
  const name = splitPath(path)[1] || rootName;
  const [change] = seq > 0 ? await project.cell.ledger.changes(project.id, { since: seq - 1, limit: 1 }) : [];
  let open: Buffer | Readable | undefined;

  async function* members() {
    for await (const [inner, version] of walk(view, path, entry)) {
      open = await (await view.content(inner, version)).open();
      // A link becomes a plain file that holds its target, so unpacking can follow none.
      const mode = version.mode === EXECUTABLE ? 0o755 : 0o644;
      yield {
        name: safeName(path === "" ? `${name}/${inner}` : name + inner.slice(path.length)),
        input: open,
        mode,
        lastModified: change?.time,
      };
    }
  }
  async function* body() {
    try {
      yield* makeZip(members()) as unknown as AsyncIterable<Buffer>;
    } finally {
      if (open instanceof Readable) open.destroy();
    }
  }
  return { seq, name, body: body() };
}

async function* walk(view: ProjectView, path: string, version: Version): AsyncGenerator<[string, Version]> {
  if (version.mode !== FOLDER) return yield [path, version];
  for (const [name, inner] of await view.tree(version.oid)) {
    yield* walk(view, joinPath(path, name), inner);
  }
}

/** Windows would read `..\` or a leading `C:` as a way out of the folder, so they get look-alikes. */
function safeName(path: string): string {
  return path.replaceAll("\\", "＼").replace(/^([a-z]):/i, "$1：");
}
