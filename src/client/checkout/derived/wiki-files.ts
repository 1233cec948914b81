import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Update } from "../../../api/update.ts";
import type { DerivedReply } from "../../../api/wiki.ts";
import { PARSED_FOLDER } from "../../../model/paths.ts";
import { patchLines } from "../../../model/wiki/line-patch.ts";
import { readWholeJson, replaceFile } from "../../../system/files.ts";
import { fingerprint, statOf } from "../../folder/disk.ts";
import type { Workspace } from "../state/workspace.ts";
import { Repairs } from "./text-repairs.ts";

/** Each file's version, which holds only while the file is as it was written. */
type Written = Record<string, { version: string; fingerprint: string | null }>;

const STALE = "stale.md";

/**
 * Brings a knowledge project's index and reports in `_parsed/` up to date; only the lines that differ are sent.
 * Citations also go stale with no change here, which `recheck` looks for.
 */
export async function fetchWikiFiles(
  workspace: Workspace,
  { kind }: Update,
  { recheck = true, repairs = new Repairs(workspace.root) } = {},
): Promise<void> {
  if (kind !== "knowledge" || !workspace.state.text) return;
  const folder = join(workspace.root, PARSED_FOLDER);
  const fingerprintOf = (name: string) => fingerprint(statOf(join(folder, name)));
  const written = readWholeJson<Written>(workspace.own("wiki.json")) ?? {};
  const held = Object.fromEntries(
    Object.entries(written)
      .filter(([name, file]) => file.fingerprint === fingerprintOf(name) && !(recheck && name === STALE))
      .map(([name, { version }]) => [name, version]),
  );
  const { files } = await workspace.project.call<DerivedReply>("POST", "/wiki/derived", { json: { held } });
  if (files.length === 0) return;
  mkdirSync(folder, { recursive: true });
  for (const { name, version, text, patch } of files.filter(({ name }) => /^\w+\.md$/.test(name))) {
    const file = join(folder, name);
    if (!patch && written[name] && written[name].fingerprint !== fingerprintOf(name)) {
      repairs.makeWay(`${PARSED_FOLDER}/${name}`, Buffer.from(text ?? ""));
      mkdirSync(folder, { recursive: true });
    }
    if (patch) {
      const before = readFileSync(file, "utf8");
      const after = patchLines(before, before.indexOf("\n\n") + 2, patch);
      if (after !== before) replaceFile(file, after);
    } else replaceFile(file, text ?? "");
    written[name] = { version, fingerprint: fingerprintOf(name) };
  }
  replaceFile(workspace.own("wiki.json"), JSON.stringify(written));
}
