import { matchGlobs, matchPatterns, plainName, splitGlobs } from "./glob.ts";
import { upgradeGlobs } from "./glob-lists.ts";
import { foldName } from "./paths.ts";
import { BUILT_IN, BUILT_IN_NAMES, type BuiltIn } from "./protected-files.ts";

interface Protection {
  protected: string[];
  unprotect: BuiltIn[];
}

/** 0.1.0 kept the built-in list in `protected` itself. */
const STORED_BUILT_INS = new Set([
  "**/.{claude,codex,cursor,gemini,vscode,devcontainer}",
  "**/.{claude,codex,cursor,gemini}/hooks/**",
  "**/.{claude,codex,cursor,gemini,vscode}/{settings,settings.local,hooks,mcp,tasks,launch}.json",
  "**/.codex/config.toml",
  "**/.devcontainer/devcontainer.json",
  "**/{.mcp.json,.envrc,.lfsconfig}",
  "{.obsidian,.obsidian/plugins,.obsidian/plugins/**}",
]);

/** These apply only to a kind of project that asks for them. */
const OPTIONAL: BuiltIn[] = ["obsidian-plugins"];

/** A contract in today's form. One that 0.1.0 stored has no `unprotect`. */
export function upgradeContract<T extends Protection>(stored: T): T {
  if (stored.unprotect) return stored;
  const own = stored.protected.filter((glob) => !STORED_BUILT_INS.has(glob));
  return { ...stored, protected: upgradeGlobs(own), unprotect: [] };
}

/** The files that only owners may write. No exclusion reaches into the built-in list. */
export function matchProtected(stored: Protection, optional: BuiltIn[] = []): (path: string) => boolean {
  const contract = upgradeContract(stored);
  const isOwn = matchGlobs(contract.protected);
  const inForce = BUILT_IN_NAMES.filter(
    (name) => !contract.unprotect.includes(name) && (!OPTIONAL.includes(name) || optional.includes(name)),
  );
  const isBuiltIn = matchPatterns(inForce.flatMap((name) => BUILT_IN[name]));
  return (path) => isBuiltIn(foldName(path)) || isOwn(path);
}

/** The part of the built-in list that one of these globs tries to exclude, if any. */
export function excludedBuiltIn(globs: string[]): BuiltIn | undefined {
  const named = splitGlobs(globs).excluded.map(plainName);
  return BUILT_IN_NAMES.find((name) => named.some(matchPatterns(BUILT_IN[name])));
}
