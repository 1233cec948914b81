import { splitPath } from "./paths.ts";

export const REGENERABLE = "installed packages or a cache";
export const UNFINISHED_DOWNLOAD = "an unfinished download";
const SYSTEM = "a lock or system file";
export const EDITORS = "an editor's temporary file";

const REGENERABLE_FOLDERS = new Set([
  "node_modules",
  ".venv",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".tox",
  "__MACOSX",
]);

const FOLDERS: [string, RegExp][] = [
  [SYSTEM, /^(\.Trash-\d+|\.Trashes|\.Spotlight-V100|\.fseventsd|\.TemporaryItems|\$RECYCLE\.BIN)$/i],
  [EDITORS, /^\.ipynb_checkpoints$/],
  // Safari's
  [UNFINISHED_DOWNLOAD, /.\.\w{2,4}\.download$/],
];

const FILES: [string, RegExp][] = [
  [
    SYSTEM,
    /^(\.DS_Store|Thumbs\.db|desktop\.ini|~\$.*|\.~lock\..*#|\._.*|\.#.+)$|\.laccdb$|:Zone\.Identifier$/is,
  ],
  // What a network or cloud drive shows for a file that is deleted or away
  [SYSTEM, /^\.(nfs[0-9a-f]{16,}|fuse_hidden[0-9a-f]+|smbdelete\w+|.+\.icloud)$/s],
  [EDITORS, /^(#.+#|\..*\.sw[a-p]|\.goutputstream-\w+)$/s],
  [EDITORS, /.(~|\.kate-swp|\.crswap|\.tmp|\.tmp\.\d+\.\d+|___jb_(tmp|old|bak)___)$/is],
  ["a merge tool's backup", /.\.orig$/s],
  [UNFINISHED_DOWNLOAD, /.\.(crdownload|opdownload|part|partial|filepart)$/is],
];

/** These change whenever a pane is opened or moved. */
const WINDOW_STATE =
  /(^|\/)(\.obsidian\/workspace(-mobile)?(\.json)?|\.idea\/workspace\.xml)$|\.sublime-workspace$/;

/** Says what a path is if programs leave it behind and nobody wants it saved, such as a cache or a lock file. */
export function litterReason(path: string, isFolder: boolean): string | undefined {
  const name = splitPath(path)[1];
  // It may be a link to a folder elsewhere.
  if (REGENERABLE_FOLDERS.has(name)) return REGENERABLE;
  if (WINDOW_STATE.test(path)) return "an editor's window layout";
  return (isFolder ? FOLDERS : FILES).find(([, pattern]) => pattern.test(name))?.[0];
}
