import type { Violation } from "./errors.ts";

export const PARSED_FOLDER = "_parsed";
export const KNOWLEDGE_FOLDER = "_knowledge";
export const CONFLICTS_FOLDER = "_conflicts";
/** Names at the root of a checkout that Cairn writes itself. */
export const RESERVED_NAMES = [PARSED_FOLDER, KNOWLEDGE_FOLDER, CONFLICTS_FOLDER, ".rgignore"];

export const MAX_NAME_BYTES = 255;
export const MAX_PATH_BYTES = 1024;

/** U+FFFD is what invalid UTF-8 becomes when a name is read. */
const UNREADABLE = /[\p{Cc}\p{Cs}\ufffd]/u;
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const GIT_FOLDER = /(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])/i;

/** Every spelling that `git fsck` takes for `.gitmodules` or `.gitattributes`, Windows' short names included. */
const GIT_FILE =
  /(^|[/\\])(\.git(modules|attributes)|git(mod|att)~[1-4]|(?=[\w~]{8}\b)(g(i(7(e(ba?)?|d(29?)?)?)?)?)?~[1-9]\d*)[. ]*($|[/:])/;

/** The form in which two names are one file on macOS or Windows. */
export function foldName(name: string): string {
  if (/^[ -~]*$/.test(name)) return name.toLowerCase();
  return name.replace(IGNORED_BY_MACOS, "").normalize("NFD").toUpperCase().toLowerCase().normalize("NFC");
}

/** Without Node's Buffer, so that the web app can check a name. A UTF-16 unit takes at most three bytes. */
function isOver(text: string, maxBytes: number): boolean {
  return text.length * 3 > maxBytes && new TextEncoder().encode(text).length > maxBytes;
}

/** Why no project may hold a file of this name, if so. */
export function pathViolation(path: string): Violation | undefined {
  const refuse = (rule: string, detail: string) => ({ path, rule, detail });
  const names = path.split("/");
  if (UNREADABLE.test(path)) return refuse("path", "the name has a control character or invalid UTF-8");
  if (names.some((name) => name === "" || name === "." || name === "..")) {
    return refuse("path", 'a path runs from the project root, with no empty, "." or ".." part');
  }
  if (isOver(path, MAX_PATH_BYTES) || names.some((name) => isOver(name, MAX_NAME_BYTES))) {
    return refuse("path", `a name may have ${MAX_NAME_BYTES} bytes and a path ${MAX_PATH_BYTES}`);
  }
  const folded = foldName(path);
  if (GIT_FOLDER.test(folded)) return refuse("reserved", ".git is reserved");
  if (GIT_FILE.test(folded.replace(/(^|\/)\.git(modules|attributes)$/, "")))
    return refuse("reserved", "Git would take it for .gitmodules or .gitattributes");
  const top = foldName(names[0] as string);
  return RESERVED_NAMES.includes(top) ? refuse("reserved", `${top} is reserved`) : undefined;
}

/** Allows ".." only at the start: after a name it could climb out through another link. */
export function linkStaysInside(path: string, target: string): boolean {
  if (target === "" || target.startsWith("/") || Buffer.byteLength(target) > MAX_PATH_BYTES) return false;
  if (UNREADABLE.test(target) || GIT_FOLDER.test(foldName(target))) return false;
  const steps = target.split("/").filter((step) => step !== "" && step !== ".");
  const climbs = steps.lastIndexOf("..") + 1;
  return climbs <= foldersAbove(path).length && steps.slice(0, climbs).every((step) => step === "..");
}

/** For `a/b/c`: `a` and `a/b`. */
export function foldersAbove(path: string): string[] {
  const folders = [];
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1)) {
    folders.push(path.slice(0, end));
  }
  return folders;
}

/** The root folder is "". */
export function splitPath(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

export function joinPath(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

/** A test for being one of `scopes`, or inside one. */
export function withinAny(scopes: Iterable<string>): (path: string) => boolean {
  const set = new Set(scopes);
  return (path) => set.has("") || set.has(path) || foldersAbove(path).some((folder) => set.has(folder));
}

/** A file or folder to search, as it may be typed: `./docs/` and `/docs` are `docs`, and `.` is the root. */
export function asScope(typed: string): string {
  return typed
    .split("/")
    .filter((name) => name !== "" && name !== ".")
    .join("/");
}

/** For `sort`: the order of paths, which is the same in every locale. */
export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}

/** The part after the name's last dot, in lower case. */
export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}
