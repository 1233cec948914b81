import { BINARY_EXTENSIONS } from "./content.ts";
import type { Group } from "./lfs-groups.ts";

/**
 * Stock Git clients learn from `.gitattributes` which files are in LFS. The server keeps a block
 * at the end of the root one: a rule for each binary extension, then each group, then each file that is an exception.
 */
export const ATTRIBUTES = ".gitattributes";

/** The paths that the other rules get wrong, each with whether it is in LFS. */
export type Exceptions = ReadonlyMap<string, boolean>;

export interface Attributes {
  /** The lines that people wrote. */
  own: Buffer;
  /** Absent while the file has no block. */
  exceptions?: Exceptions;
  /** Absent until there have been many exceptions. */
  groups?: Group[];
}

const BEGIN = "# Cairn keeps this block up to date. Write your own rules above it.";
const END = "# End of Cairn's block.";
const IN_LFS = "filter=lfs diff=lfs merge=lfs -text";
const IN_GIT = "!filter !diff !merge";
const EXCEPTION = new RegExp(`^"/(.+)" (${IN_LFS}|${IN_GIT})$`, "s");
const GROUP = new RegExp(`^"/(?:(.+)/)?\\*\\*/([^/]+)" (${IN_LFS}|${IN_GIT})$`, "s");
const GROUP_PATTERN = /^(\*|\*\.[\w-]{1,32}|[\w.-]{1,64})$/;
/** Follows the groups, since Git must be able to read these files wherever they are. */
const AFTER_GROUPS = `${ATTRIBUTES} ${IN_GIT}`;

const anyCase = (text: string) => text.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const EXTENSION_RULES = new Set(
  [...BINARY_EXTENSIONS].map((extension) => `*.${anyCase(extension)} ${IN_LFS}`),
);

export function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, "$1");
}

/** Glob characters are escaped first, and the result is quoted as in C. */
function escaped(path: string): string {
  return path.replace(/[\\*?[\]]/g, "\\$&").replace(/[\\"]/g, "\\$&");
}

export function exceptionRule(path: string, inLfs: boolean): string {
  return `"/${escaped(path)}" ${inLfs ? IN_LFS : IN_GIT}`;
}

function groupRule({ folder, pattern, inLfs }: Group): string {
  return `"/${folder && `${escaped(folder)}/`}**/${anyCase(pattern)}" ${inLfs ? IN_LFS : IN_GIT}`;
}

function parseGroup(line: string): Group | undefined {
  const [, folder = "", anyCasePattern = "", rule] = GROUP.exec(line) ?? [];
  const pattern = anyCasePattern.replace(/\[(.).\]/g, "$1").toLowerCase();
  const group = { folder: unescaped(unescaped(folder)), pattern, inLfs: rule === IN_LFS };
  return GROUP_PATTERN.test(pattern) && line === groupRule(group) ? group : undefined;
}

/** A line in the block that the server would not write counts as a person's. */
export function splitAttributes(bytes: Buffer): Attributes {
  const begin = bytes.lastIndexOf(`\n${BEGIN}`) + 1;
  const end = bytes.indexOf(`\n${END}`, begin) + 1;
  if (end === 0 || bytes.indexOf(BEGIN, begin) !== begin) return { own: bytes };
  const exceptions = new Map<string, boolean>();
  let strays = "";
  const lines = bytes.toString("utf8", begin + BEGIN.length, end).split(/\r?\n/);
  const groupsEnd = lines.indexOf(AFTER_GROUPS);
  const groups: Group[] | undefined = groupsEnd === -1 ? undefined : [];
  for (const [index, line] of lines.entries()) {
    const group = index < groupsEnd && parseGroup(line);
    if (group) groups?.push(group);
    if (group || index === groupsEnd) continue;
    const [, pattern, rule] = EXCEPTION.exec(line) ?? [];
    const path = unescaped(unescaped(pattern ?? ""));
    if (pattern && line === exceptionRule(path, rule === IN_LFS)) exceptions.set(path, rule === IN_LFS);
    else if (line !== "" && !EXTENSION_RULES.has(line)) strays += `${line}\n`;
  }
  const below = Buffer.from(strays + bytes.toString("utf8", end + END.length).replace(/^\r?\n/, ""));
  const above = bytes.subarray(0, below.length > 0 ? begin : Math.max(begin - 1, 0));
  return { own: Buffer.concat([above, below]), exceptions, groups };
}

export function joinAttributes({ own, exceptions, groups }: Attributes): Buffer {
  if (!exceptions) return own;
  const rules = [...exceptions].map(([path, inLfs]) => exceptionRule(path, inLfs)).sort();
  const grouped = groups ? [...groups.map(groupRule), AFTER_GROUPS] : [];
  const block = [BEGIN, ...EXTENSION_RULES, ...grouped, ...rules, END].join("\n");
  return Buffer.concat([own, Buffer.from(`${own.length > 0 ? "\n" : ""}${block}\n`)]);
}
