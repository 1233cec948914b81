import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ManifestEntry } from "../../../model/document.ts";
import { PARSED_FOLDER } from "../../../model/paths.ts";
import { quietly, readText } from "../../../system/files.ts";
import type { Workspace } from "../state/workspace.ts";

export type Manifest = Map<string, ManifestEntry>;

export const MANIFEST = `${PARSED_FOLDER}/manifest.jsonl`;

/** Undefined when it is missing or does not parse. */
export function readManifest(workspace: Pick<Workspace, "root" | "lastManifest">): Manifest | undefined {
  return quietly(() => {
    const text = readText(join(workspace.root, MANIFEST));
    if (text === undefined) return undefined;
    if (text !== workspace.lastManifest?.text)
      workspace.lastManifest = { text, entries: JSON.parse(`[${text.trimEnd().replaceAll("\n", ",")}]`) };
    return new Map(workspace.lastManifest.entries.map((entry) => [entry.path, entry]));
  });
}

export function formatManifest(manifest: Manifest): string {
  return [...manifest.keys()]
    .sort()
    .map((path) => `${JSON.stringify(manifest.get(path))}\n`)
    .join("");
}

export function writeManifest(workspace: Workspace, manifest: Manifest): void {
  mkdirSync(join(workspace.root, PARSED_FOLDER), { recursive: true });
  writeFileSync(workspace.own("text"), formatManifest(manifest));
  renameSync(workspace.own("text"), join(workspace.root, MANIFEST));
}
