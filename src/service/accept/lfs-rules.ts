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
import { matchGroups } from "../../model/lfs-groups.ts";
import { extensionOf, foldersAbove, joinPath, splitPath } from "../../model/paths.ts";
import type { Version } from "../../model/version.ts";
import type { BlobSource } from "./staged-blobs.ts";

/** What rules say of a path below their file's folder: in LFS, not in LFS, or nothing. */
type Verdict = (path: string) => boolean | undefined;

interface RuleFile extends Attributes {
  /** False when a push has changed the server's block, or written below it. */
  isAsDerived: boolean;
  /** The lines that people wrote. */
  byOwnLines: Verdict;
  byGroups: Verdict;
  /** The whole file, as Git reads it. */
  byWholeFile: Verdict;
}

interface Rule {
  line: number;
  glob: string;
  inLfs: boolean;
}

const MAX_GLOBS_PER_FILE = 2000;

export type FileLookup = (path: string) => Version | undefined | Promise<Version | undefined>;

/** Reads `.gitattributes` files, and parses each version once. */
export class LfsRuleReader {
  private readonly parsed = new LRUCache<string, RuleFile>({ max: 200, maxSize: 32 * 1024 ** 2 });

  /** The rules that bear on `paths`. */
  async read(paths: string[], file: FileLookup, blobs: BlobSource): Promise<LfsRules> {
    const byFolder = new Map<string, RuleFile>();
    for (const folder of foldersOf(paths)) {
      const oid = (await file(joinPath(folder, ATTRIBUTES)))?.oid;
      if (oid) byFolder.set(folder, this.parsed.get(oid) ?? this.parse(oid, await blobs.read(oid)));
    }
    return new LfsRules(byFolder);
  }

  private parse(oid: string, bytes: Buffer): RuleFile {
    const file = parseRuleFile(bytes);
    this.parsed.set(oid, file, { size: bytes.length + 1 });
    return file;
  }
}

/** Which files a stock Git client takes to be in LFS, going by the `.gitattributes` files of one tree. */
export class LfsRules {
  constructor(private readonly byFolder: Map<string, RuleFile>) {}

  get root(): Attributes & Pick<RuleFile, "isAsDerived"> {
    return this.byFolder.get("") ?? { own: Buffer.alloc(0), isAsDerived: true };
  }

  inLfs(path: string): boolean {
    return this.byNestedFiles(path) ?? this.byFolder.get("")?.byWholeFile(path) ?? false;
  }

  /** A nested file can turn Git's filter off, but the server stores a large file as a pointer all the same. */
  mayBePointer(path: string): boolean {
    return this.byNestedFiles(path) !== undefined || this.inLfs(path);
  }

  /** What the root file, once it has the server's block, says of a path that is no exception. */
  inLfsByDefault(path: string): boolean {
    return this.byFolder.get("")?.byGroups(path) ?? this.inLfsWithoutGroups(path);
  }

  inLfsWithoutGroups(path: string): boolean {
    return hasBinaryExtension(path) || (this.byFolder.get("")?.byOwnLines(path) ?? false);
  }

  private byNestedFiles(path: string): boolean | undefined {
    for (const folder of foldersAbove(path).reverse()) {
      const verdict = this.byFolder.get(folder)?.byWholeFile(path.slice(folder.length + 1));
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  }
}

/** The folders above these paths, at any depth, and the root. */
function foldersOf(paths: string[]): Set<string> {
  const parents = new Set(paths.map((path) => splitPath(path)[0]));
  return new Set(["", ...[...parents].flatMap(foldersAbove), ...parents]);
}

export function isAttributesFile(path: string): boolean {
  return splitPath(path)[1] === ATTRIBUTES;
}

function hasBinaryExtension(path: string): boolean {
  return BINARY_EXTENSIONS.has(extensionOf(path));
}

function parseRuleFile(bytes: Buffer): RuleFile {
  const attributes = splitAttributes(bytes);
  const { own, exceptions, groups = [] } = attributes;
  const isAsDerived = joinAttributes(attributes).equals(bytes);
  const byOwnLines = parseRules(own);
  const byGroups = matchGroups(groups);
  const byServerBlock: Verdict = (path) =>
    exceptions?.get(path) ?? byGroups(path) ?? (hasBinaryExtension(path) || byOwnLines(path));
  const byWholeFile = !exceptions ? byOwnLines : isAsDerived ? byServerBlock : parseRules(bytes);
  return { ...attributes, isAsDerived, byOwnLines, byGroups, byWholeFile };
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
