import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { removeFolder } from "../system/files.ts";
import type { Repository } from "./repository.ts";
import { runGit } from "./run.ts";

/** What to pack: a list of objects, one commit without its history, or the history that a client lacks. */
export type PackContent = { objects: string[] } | { shallow: string } | { history: string; except?: string };

export interface ExportedPack {
  /** The caller removes it. */
  dir: string;
  name: string;
  packFile: string;
  packBytes: number;
  indexFile: string;
  indexBytes: number;
}

/** Writes a pack with its index into the scratch folder, so that a client need not index it again. */
export async function exportPack(repository: Repository, content: PackContent): Promise<ExportedPack> {
  const dir = repository.scratch.makeFolder("pack");
  mkdirSync(join(dir, "pack"));
  const config = {
    ...repository.context.config,
    "core.fsync": "none",
    "pack.compression": "1",
    // Mapped parts of packs count as memory, and it reads them mostly in order.
    "core.packedGitLimit": "32m",
  };
  const context = {
    ...repository.context,
    objectsDir: dir,
    borrowedObjectsDirs: [repository.context.objectsDir],
    config,
  };
  const args = ["pack-objects", "--quiet", "--window=0", "--delta-base-offset", join(dir, "pack", "pack")];
  try {
    const input = `${inputLines(content).join("\n")}\n`;
    const written = await runGit(context, "objects" in content ? args : [...args, "--revs"], input);
    const name = `pack-${written.toString().trim()}`;
    const packFile = join(dir, "pack", `${name}.pack`);
    const indexFile = join(dir, "pack", `${name}.idx`);
    return {
      dir,
      name,
      packFile,
      packBytes: statSync(packFile).size,
      indexFile,
      indexBytes: statSync(indexFile).size,
    };
  } catch (error) {
    await removeFolder(dir);
    throw error;
  }
}

function inputLines(content: PackContent): string[] {
  if ("objects" in content) return content.objects;
  if ("shallow" in content) return [`--shallow ${content.shallow}`, content.shallow];
  return content.except ? [content.history, `^${content.except}`] : [content.history];
}
