import { LRUCache } from "lru-cache";
import {
  ATTRIBUTES,
  type Attributes,
  joinAttributes,
  splitAttributes,
  unescaped,
} from "../../model/attributes.ts";
import { BINARY_EXTENSIONS } from "../../model/content.ts";
import { isAffordableGlob, matchPatterns } from "../../model/glob.ts";
import { extensionOf, foldersAbove, joinPath, splitPath } from "../../model/paths.ts";
import type { Version } from "../../model/version.ts";
import type { BlobSource } from "./staged-blobs.ts";

/** What rules say of a path below their file's folder: in LFS, not in LFS, or nothing. */
type Verdict = (path: string) => boolean | undefined;

interface RuleFile extends Attributes {
  /** False when a push has changed the server's block, or written below it. */
  isAsDerived: boolean;
  /** The lines that people wrote. */
  ownSay: Verdict;
  /** The whole file, as Git reads it. */
  allSay: Verdict;
}

interface Rule {
  line: number;
  glob: string;
  inLfs: boolean;
}

const MAX_GLOBS_PER_FILE = 2000;
const parsedFiles = new LRUCache<string, RuleFile>({ max: 200, maxSize: 32 * 1024 ** 2 });

/** Which files a stock Git client takes to be in LFS, going by the `.gitattributes` files of one tree. */
export class LfsRules {
  private readonly byFolder: Map<string, RuleFile>;

  private constructor(byFolder: Map<string, RuleFile>) {
    this.byFolder = byFolder;
  }

  /** Reads the files that bear on `paths`. */
  static async read(
    paths: string[],
    file: (path: string) => Version | undefined | Promise<Version | undefined>,
    blobs: BlobSource,
  ): Promise<LfsRules> {
    const byFolder = new Map<string, RuleFile>();
    for (const folder of new Set(["", ...paths.flatMap(foldersAbove)])) {
      const oid = (await file(joinPath(folder, ATTRIBUTES)))?.oid;
      if (!oid) continue;
      byFolder.set(folder, parsedFiles.get(oid) ?? parseRuleFile(oid, await blobs.read(oid)));
    }
    return new LfsRules(byFolder);
  }

  get root(): Attributes & Pick<RuleFile, "isAsDerived"> {
    return this.byFolder.get("") ?? { own: Buffer.alloc(0), isAsDerived: true };
  }

  inLfs(path: string): boolean {
    return this.nestedSay(path) ?? this.byFolder.get("")?.allSay(path) ?? false;
  }

  /** A nested file can turn Git's filter off, but the server stores a large file as a pointer all the same. */
  mayBePointer(path: string): boolean {
    return this.nestedSay(path) !== undefined || this.inLfs(path);
  }

  /** What the root file, once it has the server's block, says of a path that is no exception. */
  rootSays(path: string): boolean {
    return hasBinaryExtension(path) || (this.byFolder.get("")?.ownSay(path) ?? false);
  }

  private nestedSay(path: string): boolean | undefined {
    for (const folder of foldersAbove(path).reverse()) {
      const verdict = this.byFolder.get(folder)?.allSay(path.slice(folder.length + 1));
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  }
}

export function isAttributesFile(path: string): boolean {
  return splitPath(path)[1] === ATTRIBUTES;
}

function hasBinaryExtension(path: string): boolean {
  return BINARY_EXTENSIONS.has(extensionOf(path));
}

function parseRuleFile(oid: string, bytes: Buffer): RuleFile {
  const attributes = splitAttributes(bytes);
  const { own, exceptions } = attributes;
  const isAsDerived = joinAttributes(attributes).equals(bytes);
  const ownSay = parseRules(own);
  const derivedSay: Verdict = (path) => exceptions?.get(path) ?? (hasBinaryExtension(path) || ownSay(path));
  const allSay = !exceptions ? ownSay : isAsDerived ? derivedSay : parseRules(bytes);
  const file = { ...attributes, isAsDerived, ownSay, allSay };
  parsedFiles.set(oid, file, { size: bytes.length + 1 });
  return file;
}

/** The last line that matches wins. Rules for one path are looked up, since there may be one for each file. */
function parseRules(bytes: Buffer): Verdict {
  const rules = bytes.toString().split("\n").flatMap(parseRule);
  const isLiteral = ({ glob }: Rule) => !/[*?[]/.test(glob.replace(/\\./gs, ""));
  const literals = new Map(rules.filter(isLiteral).map((rule) => [unescaped(rule.glob), rule]));
  const lastFirst = rules
    .filter((rule) => !isLiteral(rule) && isAffordableGlob(rule.glob))
    .slice(-MAX_GLOBS_PER_FILE)
    .map((rule) => ({ ...rule, matches: matchPatterns([rule.glob], { nobrace: true }) }))
    .reverse();
  return (path) => {
    const literal = literals.get(path);
    return (lastFirst.find(({ line, matches }) => line > (literal?.line ?? -1) && matches(path)) ?? literal)
      ?.inLfs;
  };
}

function parseRule(text: string, line: number): Rule[] {
  const [, quoted, bare, settings = ""] = /^\s*(?:"((?:[^"\\]|\\.)+)"|([^\s#!]\S*))\s(.*)$/s.exec(text) ?? [];
  const pattern = quoted === undefined ? bare : unescaped(quoted);
  const filter = settings.split(/\s+/).findLast((setting) => /^[-!]?filter(=|$)/.test(setting));
  if (!pattern || pattern === "/" || !filter) return [];
  const glob = pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`;
  return [{ line, glob, inLfs: filter === "filter=lfs" }];
}
