import { ATTRIBUTES } from "./attributes.ts";
import { isBinary } from "./content.ts";
import { damagedPointer } from "./contract.ts";
import type { Violation } from "./errors.ts";
import { foldName, linkStaysInside, pathViolation, splitPath } from "./paths.ts";
import { isDamagedPointer, type Pointer, parsePointer } from "./pointer.ts";
import type { Contract } from "./schemas/contract.ts";
import { secretInName, secretInText } from "./secrets.ts";
import { type Difference, EXECUTABLE, FILE, SYMLINK } from "./version.ts";

type SecretsRule = Pick<Contract, "secrets">;

/** Git reads these itself, so they must be plain text that `git fsck` accepts. */
const GIT_FILES = new Set([ATTRIBUTES, ".gitmodules", ".gitignore"]);
export const MAX_ATTRIBUTES_LINE_BYTES = 2047;
/** The lines of a `.gitmodules` as Git writes it. `git fsck` refuses too many other shapes to list them. */
const SUBMODULE_LINES = [
  /^([#;].*)?$/,
  /^\[submodule "(?!(.*\/)?\.\.["/])[^"\\]+"\]$/,
  /^url\s*=\s*((\.\.?\/)+\w[\w./-]*|\w+:\/\/(\w[\w.-]*@)?\w[\w.-]*(:[1-9]\d{0,3})?\/[\w.~/-]*|\w+@[\w.-]+:\w[\w.~/-]*)$/,
  /^(?!url\b)\w+\s*=\s*[^-!\s"\\][^"\\]*$/i,
];

/** The rules that a file's name and mode alone can break. Deleting breaks none. */
export function nameOrModeViolation(
  { path, after }: Difference,
  contract: SecretsRule,
): Violation | undefined {
  if (!after) return undefined;
  if (![FILE, EXECUTABLE, SYMLINK].includes(after.mode)) {
    const isSubmodule = after.mode === "160000";
    return {
      path,
      rule: isSubmodule ? "submodule" : "mode",
      detail: `it is ${isSubmodule ? "a submodule link" : "no file"}`,
    };
  }
  const secret = contract.secrets === "refuse" && secretInName(path);
  return pathViolation(path) ?? (secret ? { path, rule: "secrets", detail: `it is ${secret}` } : undefined);
}

/** The rules that the bytes of a blob can break. */
export function blobViolation(
  blob: { path: string; mode: string; bytes: Buffer; replaced?: Pointer },
  contract: SecretsRule,
): Violation | undefined {
  const { path, bytes } = blob;
  const gitFile = gitFileViolation(blob);
  if (gitFile) return gitFile;
  if (blob.mode === SYMLINK && !linkStaysInside(path, bytes.toString()))
    return { path, rule: "symlink", detail: "it is a link that leads outside the project or into .git" };
  if (isDamagedPointer(bytes, blob.replaced)) return damagedPointer(path);
  if (isBinary(bytes)) return { path, rule: "binary", detail: "a binary file belongs in LFS" };
  return secretViolation(path, bytes, contract);
}

function secretViolation(path: string, bytes: Buffer, contract: SecretsRule): Violation | undefined {
  return contract.secrets === "refuse" ? holdsSecret(path, secretInText(bytes)) : undefined;
}

export function holdsSecret(path: string, secret: string | undefined): Violation | undefined {
  return secret ? { path, rule: "secrets", detail: `it holds ${secret}` } : undefined;
}

function gitFileViolation({
  path,
  mode,
  bytes,
}: {
  path: string;
  mode: string;
  bytes: Buffer;
}): Violation | undefined {
  const name = foldName(splitPath(path)[1]);
  if (!GIT_FILES.has(name)) return undefined;
  const refuse = (detail: string) => ({ path, rule: "git-file", detail });
  if (mode === SYMLINK || (name === ATTRIBUTES && parsePointer(bytes)))
    return refuse("Git needs this file to be plain text");
  const lines = bytes.toString("latin1").split("\n");
  if (lines.some((line) => line.length > MAX_ATTRIBUTES_LINE_BYTES))
    return refuse("it has a line too long for Git");
  const isUnsafe =
    name === ".gitmodules" &&
    !lines.every((line) => SUBMODULE_LINES.some((shape) => shape.test(line.trim())));
  return isUnsafe ? refuse("it has a submodule setting that Git may hold unsafe") : undefined;
}
