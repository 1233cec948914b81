import { existsSync } from "node:fs";
import type { DiffBounds } from "../../merge/diff/diff.ts";
import { parseSeq, periodOf } from "../../model/moment.ts";
import { foldName } from "../../model/paths.ts";
import type { Diff } from "../../model/schemas/diff.ts";
import { shellQuoted } from "../../system/shell.ts";
import { type Command, limitOption, PROJECT_OPTION } from "../command.ts";
import { nextPageHint } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { print } from "../print.ts";

export const diff: Command = {
  name: "diff",
  summary: "Show what a change did, what lies between two, or your unsubmitted edits",
  operands: "[SEQ[..SEQ]] [PATH]",
  options: {
    after: { value: "PATH", help: "Go on from where the last page ended" },
    ...limitOption(100),
    "max-bytes": { value: "N", help: "Show at most this much text (default 100000)" },
    words: { help: "Mark the changed words, in a pipe too" },
    ...PROJECT_OPTION,
  },
  examples: ["cairn diff", "cairn diff 12", "cairn diff 3..12 report.pdf", "cairn diff sent-to-client.."],
  details:
    "A terminal shows changed words as [-old-]{+new+}, and edits by cell and key; a pipe gets the exact patch, unless you give --words. Documents are compared by their parsed text. With no SEQ it shows your edits in a checkout and its loaded knowledge, and elsewhere the newest change. A SEQ may be a label or a date. Write ./12 for a file named 12.",
  async run(invocation) {
    const range = await rangeOf(invocation);
    const [typed, extra] = invocation.operands.slice(range ? 1 : 0);
    if (extra !== undefined) throw invocation.misuse(`${typed} is not a SEQ or SEQ..SEQ.`);
    if (typed !== undefined) invocation.enterKnowledge([typed]);
    const isTerminal = (await import("node:tty")).isatty(1);
    const marksWords = isTerminal || invocation.has("words");
    const bounds = {
      path: typed === undefined ? undefined : invocation.path(typed),
      after: invocation.text("after"),
      limit: invocation.number("limit", 1),
      maxBytes: invocation.number("max-bytes", 1),
      edits: marksWords || invocation.has("json") ? undefined : false,
    };
    const data = await (range === undefined
      ? latestEdits(invocation, bounds)
      : invocation.project().diff({ ...range, ...bounds }));
    const more = [
      ...(data.files.at(-1)?.truncated ? ["A larger --max-bytes shows more of this file."] : []),
      ...nextPageHint(data.next && `--after ${shellQuoted(data.next)}`),
    ];
    if (invocation.has("json")) return { data, lines: [] };
    // A pipe gets the exact characters, so that the patch applies.
    await print(
      marksWords
        ? (await import("../diff-text.ts")).forTerminal(data, isTerminal && process.stdout.hasColors())
        : data.patch,
    );
    return { data, lines: more };
  },
};

/** What the first operand names, unless it is a path. A lone word is a label only if there is one, and no such file here. */
async function rangeOf(
  invocation: Invocation,
): Promise<{ from?: number | string; to?: number | string } | undefined> {
  const [typed = "", path] = invocation.operands;
  const [first = "", last, ...rest] = typed.split("..");
  const [from, to] = [parseSeq(first), parseSeq(last ?? "")];
  if (from === undefined || rest.length > 0 || (last && to === undefined)) return undefined;
  const range = last === undefined ? { to: from } : { from, to };
  if (path !== undefined || /^[\d.]+$/.test(typed)) return range;
  if (invocation.isInProject() && existsSync(typed)) return undefined;
  if (last !== undefined || periodOf(typed)) return range;
  const { labels } = await invocation.project().labels.list();
  return labels.some(({ name }) => foldName(name) === foldName(typed)) ? range : undefined;
}

export function patchLines({ patch }: Diff): string[] {
  return patch.split("\n").slice(0, -1);
}

async function latestEdits(invocation: Invocation, bounds: DiffBounds): Promise<Diff> {
  if (invocation.isInProject()) {
    const { diffAcross } = await import("../../client/knowledge/diff.ts");
    return diffAcross(await invocation.checkout(), bounds);
  }
  const project = invocation.project();
  const { changes } = await project.log({ path: bounds.path, limit: 1 });
  return project.diff({ to: changes[0]?.seq, ...bounds });
}
