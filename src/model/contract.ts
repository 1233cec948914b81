import { CairnError, firstFew, type Violation } from "./errors.ts";
import { MAX_PATH_BYTES } from "./paths.ts";
import type { Contract } from "./schemas/contract.ts";

const MIB = 1024 ** 2;
const GIB = 1024 ** 3;

export const DEFAULT_CONTRACT: Contract = {
  maxTextBytes: 5 * MIB,
  maxFileBytes: 5_000_000_000,
  maxFiles: 250_000,
  maxTreeBytes: 2 * GIB,
  maxLfsBytes: 200 * GIB,
  replay: "merge",
  compactAfter: 10_000,
  compactKeep: 1000,
  archiveDays: null,
  protected: [],
  unprotect: [],
  secrets: "refuse",
};

/** What the head holds, and what history takes. */
export interface Usage {
  files: number;
  treeBytes: number;
  lfsBytes: number;
  /** What all versions of the large files take in the object store. Absent until it first differs from `lfsBytes`. */
  storedBytes?: number;
}

export function storedBytesOf({ storedBytes, lfsBytes }: Usage): number {
  return storedBytes ?? lfsBytes;
}

/** A change that shrinks a full project passes, so that there is always a way out. */
export function usageViolations(contract: Contract, before: Usage, after: Usage): Violation[] {
  const limits = [
    ["maxFiles", before.files, after.files],
    ["maxTreeBytes", before.treeBytes, after.treeBytes],
    ["maxLfsBytes", storedBytesOf(before), storedBytesOf(after)],
  ] as const;
  return limits
    .filter(([rule, was, is]) => is > contract[rule] && is > was)
    .map(([rule, , is]) => ({ path: "", rule, detail: `${is} is over ${rule}, ${contract[rule]}` }));
}

const REMOVE_OR_RAISE = "Remove files, or have an owner raise the limit with `cairn contract set`.";
const HINTS: Record<string, string> = {
  "damaged-pointer": "Run `cairn download PATH`, then make the edit in the real file.",
  "missing-object":
    "A pointer works only in its own project: run `cairn download` there and copy the real file.",
  secrets: "Take the secret out, or have an owner run `cairn contract set secrets=allow`.",
  protected: "Ask an owner to make this edit, and save the rest with `cairn submit -m MESSAGE PATH…`.",
  maxFiles: REMOVE_OR_RAISE,
  maxTreeBytes: REMOVE_OR_RAISE,
  maxLfsBytes:
    "Earlier versions count too: see `cairn storage`. An owner can purge files, set `archiveDays`, or raise the limit.",
  maxFileBytes: "Split the file, or leave it out with `cairn submit -m MESSAGE PATH…`.",
};

const MAX_VIOLATIONS_LISTED = 1000;

export function contractError(violations: Violation[], hint?: string): CairnError {
  const listed = violations
    .slice(0, MAX_VIOLATIONS_LISTED)
    .map((violation) => ({ ...violation, path: violation.path.slice(0, 2 * MAX_PATH_BYTES) }));
  const causes = listed.map(({ path, detail }) => (path ? `${JSON.stringify(path)}: ${detail}` : detail));
  return new CairnError("contract", `Refused. ${firstFew(causes)}.`, {
    hint: hint ?? HINTS[listed[0]?.rule ?? ""] ?? "Rename or remove the files named, then submit again.",
    violations: listed,
  });
}

export function damagedPointer(path: string): Violation {
  return {
    path,
    rule: "damaged-pointer",
    detail: "a pointer was edited in place of the file that it stands for",
  };
}

export function missingObject(path: string): Violation {
  return {
    path,
    rule: "missing-object",
    detail: "it is a pointer to a file that this project does not hold",
  };
}

export function fileTooLarge(
  path: string,
  size: number,
  contract: Pick<Contract, "maxFileBytes">,
): Violation {
  return {
    path,
    rule: "maxFileBytes",
    detail: `${size} bytes is over maxFileBytes, ${contract.maxFileBytes}`,
  };
}
