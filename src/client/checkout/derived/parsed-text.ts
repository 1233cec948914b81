import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Update } from "../../../api/update.ts";
import { isAwaited, type ManifestEntry, type TextHeader } from "../../../model/document.ts";
import { hasCode } from "../../../model/errors.ts";
import { KNOWLEDGE_FOLDER, PARSED_FOLDER, pathViolation, splitPath } from "../../../model/paths.ts";
import { ByteReader } from "../../../system/byte-reader.ts";
import { ignoring, removeFile, unlessMissing, writeChunks } from "../../../system/files.ts";
import { pruneAbove, statInside } from "../../folder/disk.ts";
import type { Workspace } from "../state/workspace.ts";
import { formatManifest, MANIFEST, type Manifest, readManifest } from "./manifest.ts";
import { TextTimes } from "./text-times.ts";

/** Git is told to pass over these folders; this tells ripgrep not to. */
const RGIGNORE = `!/${PARSED_FOLDER}/\n!/${PARSED_FOLDER}/**\n!/${KNOWLEDGE_FOLDER}/\n`;

export function showToRipgrep(root: string): void {
  if (!existsSync(join(root, ".rgignore"))) writeFileSync(join(root, ".rgignore"), RGIGNORE);
}

/** Runs before working files change, so that no text outlives the version that it was made from. */
export function markStaleTexts(workspace: Workspace, { files, documents = [] }: Update): void {
  if (!workspace.state.text || files.length === 0) return;
  const times = new TextTimes(workspace);
  const manifest = times.isUntouched(MANIFEST) ? readManifest(workspace) : undefined;
  if (!manifest && hasTexts(workspace)) removeStale(workspace, times, files);
  const stale = files.flatMap(({ path }) => manifest?.get(path) ?? []);
  if (!manifest || stale.length + documents.length === 0) return;
  for (const { path } of stale) manifest.delete(path);
  for (const { path, size } of documents) manifest.set(path, { path, size, status: "pending" });
  // Marked as pending first, so that a kill cannot leave a line that promises a missing text.
  const marked = new Map([
    ...stale.map(({ path, size }) => [path, { path, size, status: "pending" }] as const),
    ...manifest,
  ]);
  times.saveWith(marked);
  removeStale(workspace, times, stale);
  if (marked.size > manifest.size) times.saveWith(manifest);
}

/** A text that somebody has edited is kept. */
function removeStale(workspace: Workspace, times: TextTimes, documents: { path: string }[]): void {
  const { repairs } = workspace;
  for (const { path } of documents) {
    for (const text of textPaths(path)) if (times.isEdited(text)) repairs.keepIfEdited(text, undefined);
    removeText(workspace, path);
  }
  repairs.save();
}

/** Has the next sync or submit fetch all texts again. */
export function forgetTexts(workspace: Workspace): void {
  for (const file of [join(workspace.root, MANIFEST), workspace.own("text-times.json")]) {
    removeFile(file);
    workspace.unflushed.add(dirname(file));
  }
}

/** For a new checkout, which asks for no texts if the project has no documents. */
export async function fetchFirstTexts(
  workspace: Workspace,
  { lacksDocuments, parserVersion }: Update,
): Promise<void> {
  if (!lacksDocuments || !workspace.state.text) return void (await fetchTexts(workspace, parserVersion));
  showToRipgrep(workspace.root);
  new TextTimes(workspace).saveWith(new Map());
}

/**
 * Fetches the texts that are pending, outdated, edited or lost, or else those of the documents in `only`. If the manifest is
 * gone or the server has a newer parser, it fetches all of them. Returns how many are still pending.
 */
export async function fetchTexts(
  workspace: Workspace,
  parserVersion: number | undefined,
  only?: string[],
): Promise<number> {
  const { root, state, cache, repairs } = workspace;
  if (!state.text || (only?.length === 0 && existsSync(join(root, MANIFEST)))) return 0;
  showToRipgrep(root);
  const times = new TextTimes(workspace);
  const isCurrent = parserVersion === state.parserVersion && times.isUntouched(MANIFEST);
  const touched = only && isCurrent ? new Set<string>() : await times.survey();
  if (!only && isCurrent && times.isComplete && touched.size === 0) return 0;
  const known = isCurrent ? readManifest(workspace) : undefined;
  // A file that lags behind the head is not the source of the head's text.
  const pendingIn = (entries: Manifest) =>
    [...entries.values()].filter((entry) => isAwaited(entry) && !workspace.paths.bases.has(entry.path));
  // Removing a text touches its folder.
  const isIntact = !only && isCurrent && touched.size === 0;
  const isLost = ({ text }: ManifestEntry) =>
    text !== undefined && !isIntact && (touched.has(text) || !existsSync(`${root}/${text}`));
  const paths =
    known &&
    (only ??
      [...new Set([...pendingIn(known), ...[...known.values()].filter(isLost)])].map(({ path }) => path));
  if (paths?.length === 0) {
    if (touched.size > 0) times.save();
    return 0;
  }
  const listed = only && known ? [] : [...((known ?? readManifest(workspace))?.values() ?? [])];
  // Without a record of times, a better parser's text cannot be told from an edited one.
  const canTellEdits = times.hasRecord || parserVersion === state.parserVersion;
  const lost = new Set(canTellEdits ? listed.filter(isLost).flatMap(({ text }) => text ?? []) : []);
  const beforeWrite = (text: string, draft: string) => {
    if (lost.delete(text) || (canTellEdits && touched.has(text) && statInside(root, text)?.isFile()))
      repairs.keepIfEdited(text, readFileSync(draft));
  };

  const manifest: Manifest = known ?? new Map();
  // A document that awaits OCR or a better parser may have a text already, which need not come twice.
  const held = new Set(
    pendingIn(manifest).flatMap((entry) => (entry.text && !isLost(entry) ? entry.path : [])),
  );
  for (const path of paths ?? []) if (!held.has(path)) manifest.delete(path);
  const mayHaveLeftovers = !known && hasTexts(workspace);
  const textIds = new Set<string>();
  let hasCacheFailed = false;
  const call = workspace.project.requestFor("readTexts", {
    body: {
      at: state.head.seq,
      paths,
      held: [...held],
      cached: paths ? undefined : cache.textIds(),
    },
  });
  await workspace.project.connection.request(call, async ({ body }) => {
    for (const reader = new ByteReader(body); !(await reader.atEnd()); ) {
      const header: TextHeader = JSON.parse(await reader.line());
      const entry = await receiveText(workspace, header, reader, beforeWrite);
      if (entry?.text) {
        times.noteWritten(entry.text);
        if (!workspace.defersFlush) workspace.unflushed.addWithName(root, entry.text);
      }
      hasCacheFailed ||= header.textId !== undefined && header.textBytes === undefined && !entry?.text;
      if (header.textId) textIds.add(header.textId);
      if (entry) manifest.set(entry.path, entry);
      if (entry && !entry.text && mayHaveLeftovers) removeText(workspace, entry.path);
    }
  });
  // An edited text that was not replaced is moved away, so that no search finds it.
  for (const text of lost) if (touched.has(text)) repairs.keepIfEdited(text, undefined);
  if (times.hasRecord && !times.isUntouched(MANIFEST))
    repairs.keepIfEdited(MANIFEST, Buffer.from(formatManifest(manifest)));
  // The manifest must not promise a text that a power cut could still tear.
  await workspace.unflushed.flush();
  times.saveWith(manifest);
  if (!paths) cache.keepOnlyTexts(textIds);
  if (parserVersion !== state.parserVersion) {
    state.parserVersion = parserVersion;
    await workspace.saveState();
  }
  // Texts that are asked for by name never come from the cache.
  return hasCacheFailed && !paths ? fetchTexts(workspace, parserVersion) : pendingIn(manifest).length;
}

async function receiveText(
  workspace: Workspace,
  { textBytes, textId, ...entry }: TextHeader,
  reader: ByteReader,
  beforeWrite: (text: string, draft: string) => void,
): Promise<ManifestEntry | undefined> {
  const { path, size } = entry;
  const draft = workspace.own("text");
  if (textBytes !== undefined) await writeChunks(draft, reader.stream(textBytes));
  if (pathViolation(path)) return undefined;
  if (workspace.paths.bases.has(path))
    return { path, size, status: "pending", reason: "The working file is not the head's version." };
  if (textId === undefined) return entry;
  if (textBytes !== undefined) workspace.cache.keepText(textId, draft);
  else if (!workspace.cache.copyText(textId, draft)) return { path, size, status: "pending" };
  for (const text of textPaths(path)) {
    try {
      beforeWrite(text, draft);
      mkdirSync(dirname(join(workspace.root, text)), { recursive: true });
      renameSync(draft, join(workspace.root, text));
      return { ...entry, text };
    } catch (error) {
      if (!hasCode(error, "ENAMETOOLONG", "ENOTDIR", "EISDIR", "EEXIST")) throw error;
    }
  }
  return { ...entry, reason: `Something else in ${PARSED_FOLDER} is in the way of its text.` };
}

/** The usual place, and one for a name that is too long for it or that meets a folder there. */
function textPaths(path: string): string[] {
  const shortName = `${[...splitPath(path)[1]].slice(0, 40).join("")}~${hash("sha256", path).slice(0, 16)}`;
  return [path, shortName].map((name) => `${PARSED_FOLDER}/${name}.txt`);
}

function hasTexts({ root }: Workspace): boolean {
  return existsSync(join(root, PARSED_FOLDER));
}

function removeText({ root }: Workspace, path: string): void {
  for (const text of textPaths(path)) {
    // A folder in its place is EISDIR on Linux, and EPERM on macOS.
    ignoring(["ENAMETOOLONG", "ENOTDIR", "EISDIR", "EPERM"], () => {
      unlessMissing(() => unlinkSync(join(root, text)));
      pruneAbove(root, text);
    });
  }
}
