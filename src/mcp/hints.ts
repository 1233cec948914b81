import type { ErrorCode, Problem } from "../model/errors.ts";

const READ_AGAIN = "Nothing was saved. `read` the file again, and repeat your change with its new `base`.";

/** The server's hints name commands and headers, which an agent with only tools cannot use. These replace them. */
const TOOL_HINTS: [RegExp, string][] = [
  [
    /`cairn resolve|--mine --whole|--theirs/,
    "Edit the file on disk, and call `resolve` for it. Then `submit`. The other versions are in _conflicts/PATH/.",
  ],
  [/`cairn download/, "Call `download` for the file first, and make your edit again."],
  [/`cairn status`/, "`submit` names the files that are in conflict."],
  [/^Run it in its own checkout/, "Ask the person who connected you to run the setup again."],
  [/`overwrite/, "Nothing was saved. `read` the file, and pass its `base` to replace it."],
  [/Cairn-Seq|`cairn sync`, then submit/, READ_AGAIN],
  [
    /`cairn projects`/,
    "`projects` lists those that you can reach. For another, ask the person who connected you.",
  ],
  [/`cairn ls/, "Letter case counts. `list` shows what there is, and with `at` what there was."],
  [/`cairn comment list/, "`comments` lists the open ones."],
  [/`cairn label list/, "Check its spelling. A seq, or a date such as 2026-01-31, also names a change."],
  [/`cairn changes/, "`changes` lists the changes, with their seqs and runs."],
  [/^Cite a file/, "Cite a file with the `seq` that `read` gave. Your token must reach its project too."],
  [/`cairn wiki index`/, "`recall` without a `page` lists the pages."],
  [/--kind knowledge/, "Pass a knowledge project as `project`. `projects` shows each one's kind."],
  [/secrets=allow/, "Take the secret out, or ask an owner to allow secrets in this project."],
  [/`cairn contract set`/, "Delete files, or ask an owner to raise the limit."],
  [/^Ask an owner to make/, "Ask an owner to make this edit."],
  [/wider token/, "Write where the token may, or ask for a wider one."],
  [/CAIRN_URL/, "Ask the person who connected you to log in to a server."],
];

/** For a hint that names a command or a header, and matches none of `TOOL_HINTS`. */
const HINTS_BY_CODE: Record<ErrorCode, string> = {
  failed: "Try once more. If it fails again, tell the person who connected you.",
  damaged: "Trying again will not help. Tell the person who connected you that a stored file is damaged.",
  "not-found": "Check the names. `projects`, `list` and `changes` show what there is.",
  exists: "Choose another name.",
  diverged: "Tell the person who connected you that the project's history has been replaced.",
  invalid: "Correct the arguments, or ask for less at a time.",
  conflict: READ_AGAIN,
  "stale-base": READ_AGAIN,
  unauthorized: "Ask the person who connected you to log in again, or for a new token.",
  forbidden: "Ask an owner of the project for access.",
  contract: "Nothing was saved. Fix what `violations` names, or ask an owner.",
  proposed: "The work is saved, so do not send it again. `proposals` tells what becomes of it.",
  unavailable: "Try again shortly. If it stays so, tell the person who connected you.",
};

/** A command, a flag, a header, a variable or a route. */
const MENTIONS_CLI_OR_HTTP =
  /`(cairn |git )|(?<![\w-])--[a-z]|Cairn-[A-Z]|Authorization|CAIRN_|\/api\/|submit again/;

/** The same problem, with a hint that names tools and their arguments. */
export function rewordForTools(problem: Problem): Problem {
  const detail = problem.detail.replace(/^That Idempotency-Key/, "That `key`");
  if (problem.hint.startsWith("Add --actor "))
    return { ...problem, hint: problem.hint.replace("--actor", "`actor`") };
  if (!MENTIONS_CLI_OR_HTTP.test(problem.hint)) return { ...problem, detail };
  const restated = TOOL_HINTS.find(([pattern]) => pattern.test(problem.hint))?.[1];
  return { ...problem, detail, hint: restated ?? HINTS_BY_CODE[problem.code] };
}
