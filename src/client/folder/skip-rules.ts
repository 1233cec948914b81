import { existsSync } from "node:fs";
import { join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { EDITORS, litterReason, REGENERABLE } from "../../model/litter.ts";
import { foldersAbove } from "../../model/paths.ts";
import { readText } from "../../system/files.ts";
import { isCheckout } from "../checkout/state/state.ts";
import { agentLitterReason } from "./agent-litter.ts";
import { statOf } from "./disk.ts";

export const IGNORED = "ignored by .gitignore";
export const EMPTY_FOLDER = "an empty folder";

/** Something that was left out, and why. */
export interface Skipped {
  path: string;
  reason: string;
}

/** What a folder holds that is not work: it is left out unless the writer names it. */
export class SkipRules {
  private readonly ignoreFiles = new Map<string, Ignore | undefined>();

  constructor(private readonly root: string) {}

  litter(path: string, isFolder: boolean): string | undefined {
    if (isFolder && isCheckout(join(this.root, path))) return "another Cairn checkout";
    if (isFolder && existsSync(join(this.root, path, "pyvenv.cfg"))) return REGENERABLE;
    // Vim tests whether it may write in a folder with an empty file of this name.
    if (/(^|\/)4913$/.test(path) && statOf(join(this.root, path))?.size === 0n) return EDITORS;
    return litterReason(path, isFolder) ?? agentLitterReason(this.root, path, isFolder);
  }

  /** As in Git, the nearest `.gitignore` that says anything decides. */
  isIgnored(path: string, isFolder: boolean): boolean {
    for (const folder of ["", ...foldersAbove(path)].reverse()) {
      const verdict = this.rulesIn(folder)?.test(
        path.slice(folder === "" ? 0 : folder.length + 1) + (isFolder ? "/" : ""),
      );
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }

  private rulesIn(folder: string): Ignore | undefined {
    if (!this.ignoreFiles.has(folder)) {
      const files = [...(folder === "" ? [".git/info/exclude"] : []), join(folder, ".gitignore")];
      const text = files
        .map((file) => this.readRules(file))
        .join("\n")
        .trim();
      this.ignoreFiles.set(
        folder,
        text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined,
      );
    }
    return this.ignoreFiles.get(folder);
  }

  private readRules(path: string): string {
    const file = join(this.root, path);
    return (statOf(file)?.isFile() && readText(file)?.replace(/^\ufeff/, "")) || "";
  }
}
