import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Update } from "../../../api/update.ts";
import { PARSED_FOLDER } from "../../../model/paths.ts";
import { readWholeJson, replaceFile } from "../../../system/files.ts";
import { fingerprint, statOf } from "../../folder/disk.ts";
import type { Workspace } from "../state/workspace.ts";
import { patchLines } from "./line-patch.ts";

/** Each file's version, which holds only while the file is as it was written. */
type Written = Record<string, { version: string; fingerprint: string | null }>;

/** In `.git/cairn`. Existing checkouts have it under this name. */
const VERSIONS_FILE = "wiki.json";

/**
 * Updates the files in `_parsed/` that the server derives for a project of a special kind. Only the lines that
 * differ are sent. With `recheck`, the server also looks again at what depends on other projects.
 */
export async function fetchDerivedFiles(
  workspace: Workspace,
  { kind }: Update,
  { recheck = true } = {},
): Promise<void> {
  if (kind === "files" || !workspace.state.text) return;
  const folder = join(workspace.root, PARSED_FOLDER);
  const fingerprintOf = (name: string) => fingerprint(statOf(join(folder, name)));
  const written = readWholeJson<Written>(workspace.own(VERSIONS_FILE)) ?? {};
  const held = Object.fromEntries(
    Object.entries(written)
      .filter(([name, file]) => file.fingerprint === fingerprintOf(name))
      .map(([name, { version }]) => [name, version]),
  );
  const { files } = await workspace.project.call("derivedFiles", { body: { held, recheck } });
  if (files.length === 0) return;
  for (const { name, version, text, patch } of files.filter(({ name }) => /^\w+\.md$/.test(name))) {
    const file = join(folder, name);
    if (!patch && written[name] && written[name].fingerprint !== fingerprintOf(name))
      workspace.repairs.keepIfEdited(`${PARSED_FOLDER}/${name}`, Buffer.from(text ?? ""));
    mkdirSync(folder, { recursive: true });
    if (patch) {
      const before = readFileSync(file, "utf8");
      const after = patchLines(before, before.indexOf("\n\n") + 2, patch);
      if (after !== before) replaceFile(file, after);
    } else replaceFile(file, text ?? "");
    written[name] = { version, fingerprint: fingerprintOf(name) };
  }
  replaceFile(workspace.own(VERSIONS_FILE), JSON.stringify(written));
}
