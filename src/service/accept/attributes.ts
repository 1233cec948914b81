import { eachInTurns, mapInTurns } from "../../collections/turns.ts";
import type { Snapshot } from "../../git/snapshot.ts";
import { ATTRIBUTES, type Exceptions, exceptionRule, joinAttributes } from "../../model/attributes.ts";
import { contractError } from "../../model/contract.ts";
import type { Violation } from "../../model/errors.ts";
import { MAX_ATTRIBUTES_LINE_BYTES } from "../../model/file-rules.ts";
import { type Difference, EMPTY_BLOB, FILE, SYMLINK, type Version } from "../../model/version.ts";
import type { Draft } from "./draft.ts";
import { findGroups, type GroupedFile } from "./find-groups.ts";
import { type FileLookup, isAttributesFile, type LfsRuleReader, type LfsRules } from "./lfs-rules.ts";
import { lfsRulesAdvice } from "./push-advice.ts";
import type { BlobSource, StagedBlobs } from "./staged-blobs.ts";

/** Groups are found anew each time that the exceptions pass a multiple of this. */
const REGROUP_STEP = 200;

/**
 * The server keeps a block in the root `.gitattributes`, so that stock Git treats every pointer, and nothing else, as
 * an LFS file. This updates it for `differences`, which the draft already holds. A project without pointers has none.
 */
export async function deriveAttributes(
  differences: Difference[],
  draft: Draft,
  blobs: StagedBlobs,
  reader: LfsRuleReader,
): Promise<Difference | undefined> {
  const inDraft = (path: string) => draft.file(path);
  const changed = differences.map(({ path }) => path);
  const pointers = await arePointers(changed, inDraft, blobs);
  let rules = await reader.read([], inDraft, blobs);
  const { own, exceptions: before, groups, isAsDerived } = rules.root;
  const disagrees = ([path, isPointer]: [string, boolean | undefined]) =>
    isPointer || (isPointer === false && rules.inLfs(path));
  const anyDisagrees = async () => (await mapInTurns([...pointers], disagrees)).some(Boolean);
  const rulesChanged = !isAsDerived || changed.some(isAttributesFile);
  if (!before && !rulesChanged && !(await anyDisagrees())) return undefined;

  if (!before || rulesChanged) {
    const all = await draft.allPaths();
    const previous = new Map(differences.map(({ path, before }) => [path, before]));
    const inEarlierTree = (path: string) => (previous.has(path) ? previous.get(path) : draft.file(path));
    const earlier = await reader.read(all, inEarlierTree, blobs);
    rules = await reader.read(all, inDraft, blobs);
    const affected: string[] = [];
    const mayBeInLfs = (path: string) => earlier.inLfs(path) || rules.inLfsByDefault(path);
    await eachInTurns(all, (path) => mayBeInLfs(path) && affected.push(path));
    for (const entry of await arePointers(affected, inDraft, blobs)) pointers.set(...entry);
    if (!before && !(await anyDisagrees())) return undefined;
  }

  const needed = await mapInTurns([...pointers], ([path, isPointer]) => ({
    path,
    inLfs: isPointer === rules.inLfsByDefault(path) ? undefined : isPointer,
  }));
  // Earlier versions made no groups.
  const lacksGroups = !groups && (before?.size ?? 0) >= REGROUP_STEP;
  if (before && isAsDerived && !lacksGroups && needed.every(({ path, inLfs }) => before.get(path) === inLfs))
    return undefined;
  const exceptions = new Map(before);
  for (const { path, inLfs } of needed) {
    if (inLfs === undefined) exceptions.delete(path);
    else exceptions.set(path, inLfs);
  }
  const steps = (size = 0) => Math.floor(size / REGROUP_STEP);
  const block =
    lacksGroups || steps(exceptions.size) > steps(before?.size)
      ? await regroup(draft, rules, exceptions)
      : { exceptions, groups };
  for (const path of block.exceptions.keys()) if (!before?.has(path)) requireShortRule(path);
  const current = draft.file(ATTRIBUTES);
  return {
    path: ATTRIBUTES,
    before: current,
    after: { mode: current?.mode ?? FILE, oid: blobs.write(joinAttributes({ own, ...block })) },
  };
}

/** Says the same of every file as `rules` with `exceptions` do, in fewer lines. */
async function regroup(draft: Draft, rules: LfsRules, exceptions: Exceptions) {
  const files: GroupedFile[] = [];
  await eachInTurns(await draft.allPaths(), (path) => {
    if (!isFiltered(path, draft.file(path))) return;
    const inLfs = exceptions.get(path) ?? rules.inLfsByDefault(path);
    files.push({ path, inLfs, verdict: rules.inLfsWithoutGroups(path) });
  });
  const groups = await findGroups(files);
  const left = files.filter(({ inLfs, verdict }) => inLfs !== verdict);
  return { groups, exceptions: new Map(left.map(({ path, inLfs }) => [path, inLfs])) };
}

/** A push keeps its commit ids, so the server cannot correct its rules. It refuses, and says how to. */
export async function requireAgreeingAttributes(
  before: Snapshot,
  after: Snapshot,
  reader: LfsRuleReader,
): Promise<void> {
  const changed = (await after.changesSince(before)).files.map(({ path }) => path);
  const all = changed.some(isAttributesFile) ? [...(await after.files()).keys()] : [];
  const [earlier, rules] = await Promise.all([
    reader.read(all, (path) => before.file(path), before.objects),
    reader.read([...changed, ...all], (path) => after.file(path), after.objects),
  ]);
  const affected = [...changed, ...all.filter((path) => earlier.inLfs(path) !== rules.inLfs(path))];
  const violations: Violation[] = [];
  for (const [path, isPointer] of await arePointers(affected, (path) => after.file(path), after.objects)) {
    if (isPointer === undefined || isPointer === rules.inLfs(path)) continue;
    const detail = isPointer
      ? "it is an LFS pointer, but .gitattributes has no rule for it"
      : ".gitattributes puts it in LFS, but it is no pointer";
    violations.push({ path, rule: "lfs-rule", detail });
  }
  if (violations.length > 0) throw contractError(violations, lfsRulesAdvice(violations, rules));
}

/** Git's filters pass over an empty file and a link. */
function isFiltered(path: string, version: Version | undefined): version is Version {
  return (
    version !== undefined && version.mode !== SYMLINK && version.oid !== EMPTY_BLOB && !isAttributesFile(path)
  );
}

/** Undefined for a path that is not filtered. */
async function arePointers(
  paths: string[],
  file: FileLookup,
  blobs: BlobSource,
): Promise<Map<string, boolean | undefined>> {
  const verdicts = new Map<string, boolean | undefined>();
  const judge = async (path: string) => {
    const version = await file(path);
    return isFiltered(path, version) ? (await blobs.blobFacts(version.oid)).pointer !== undefined : undefined;
  };
  await eachInTurns(await mapInTurns(paths, judge, 256), (verdict, at) =>
    verdicts.set(paths[at] as string, verdict),
  );
  return verdicts;
}

function requireShortRule(path: string): void {
  if (Buffer.byteLength(exceptionRule(path, true)) <= MAX_ATTRIBUTES_LINE_BYTES) return;
  throw contractError([
    { path, rule: "path", detail: "the name needs an LFS rule that is too long for Git" },
  ]);
}
