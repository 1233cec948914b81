import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ManifestEntry } from "../../../model/document.ts";
import { PARSED_FOLDER } from "../../../model/paths.ts";
import { quietly, readText } from "../../../system/files.ts";
import type { Workspace } from "../state/workspace.ts";

export type Manifest = Map<string, ManifestEntry>;

export const MANIFEST = `${PARSED_FOLDER}/manifest.jsonl`;

/** A sync reads it before and after the files change, and most leave it as it was. */
let lastParsed = { text: "", entries: [] as ManifestEntry[] };

/** Undefined when it is gone or no longer ours. */
export function readManifest({ root }: { root: string }): Manifest | undefined {
  return quietly(() => {
    const text = readText(join(root, MANIFEST));
    if (text === undefined) return undefined;
    if (text !== lastParsed.text)
      lastParsed = { text, entries: JSON.parse(`[${text.trimEnd().replaceAll("\n", ",")}]`) };
    const manifest: Manifest = new Map();
    for (const entry of lastParsed.entries) manifest.set(entry.path, entry);
    return manifest;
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
