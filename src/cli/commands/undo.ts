import type { TakenBack } from "../../api/undo.ts";
import { CairnError } from "../../model/errors.ts";
import { parseSeq } from "../../model/moment.ts";
import { type Command, type Output, PROJECT_OPTION } from "../command.ts";
import { count, listed, withReasons } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { patchLines } from "./diff.ts";

const OPTIONS = {
  "dry-run": { help: "Change nothing, and show the diff that it would make" },
  message: { short: "m", value: "MESSAGE", help: "Why" },
  ...PROJECT_OPTION,
};
const LANDS = "It lands as one new change, and a checkout then syncs.";

const NOTHING_TO_UNDO = "later changes have put it back, or have given its files yet other names, which stay";

const undo: Command = {
  name: "undo",
  summary: "Take back a change or a whole run, keeping all other edits",
  operands: "[SEQ]",
  options: {
    run: { value: "ID", help: "Take back every change of this run" },
    actor: { value: "NAME", help: "Whose run, if others' have the same name. By default your own" },
    ...OPTIONS,
  },
  examples: ["cairn undo 12", "cairn undo --run run-5f2c9a1e07b3 --dry-run"],
  details: `${LANDS} What has been undone already is left alone. If later edits are in the way, it names them, changes nothing and exits with 3.`,
  async run(invocation) {
    const [seq] = invocation.operands;
    const run = invocation.text("run");
    if (seq === undefined ? run === undefined : run !== undefined || !parseSeq(seq))
      throw invocation.misuse("Give either a change's number or label, or --run ID.");
    const actor = invocation.text("actor");
    if (actor !== undefined && run === undefined) throw invocation.misuse("--actor goes with --run ID.");
    const asked = { seq: seq === undefined ? undefined : parseSeq(seq), run, actor, ...shared(invocation) };
    return finish(invocation, await invocation.project().undo(asked), NOTHING_TO_UNDO);
  },
};

const restore: Command = {
  name: "restore",
  summary: "Make files and folders what they were, deleted ones too",
  operands: "PATH…",
  options: { at: { value: "SEQ", help: "The change to go back to" }, ...OPTIONS },
  examples: ["cairn restore notes.md --at 12", "cairn restore reports --at 12 --dry-run"],
  details: `${LANDS} Later edits of these paths are dropped, and a folder loses the files that it has gained.`,
  async run(invocation) {
    invocation.enterKnowledge().required("at");
    // It drops edits like any other work of the checkout's run, so undoing that run must bring them back.
    const run = invocation.isInProject() ? await (await invocation.checkout()).claimRun() : undefined;
    const asked = {
      paths: invocation.paths(),
      at: invocation.seq("at") as number | string,
      run,
      ...shared(invocation),
    };
    return finish(invocation, await invocation.project().restore(asked), "these files are as they were then");
  },
};

export const undoCommands = [undo, restore];

function shared(invocation: Invocation) {
  return { message: invocation.text("message"), dryRun: invocation.has("dry-run") };
}

async function finish(invocation: Invocation, result: TakenBack, whyNothing: string): Promise<Output> {
  const { seq, paths, diff, undoneBy } = result;
  const why = undoneBy ? `change ${undoneBy} has already undone it` : whyNothing;
  const nothing = paths.length === 0 ? [`Nothing to take back: ${why}.`] : [];
  if (diff) {
    const heading = `A dry run: it would change ${count(paths.length, "file")}:`;
    const cut = diff.next ? [`The diff shows ${diff.files.length} of ${diff.total} files.`] : [];
    return { data: result, lines: [...nothing, ...listed(heading, paths), ...patchLines(diff), ...cut] };
  }
  const lines = [...nothing, ...listed(`Saved as change ${seq}:`, paths)];
  if (!invocation.isInProject()) return { data: result, lines };
  // The change has landed, so a sync that fails must not make the command look as if it had not.
  const { incoming = [], conflicts = [], unsynced } = await sync(invocation);
  return {
    data: { ...result, incoming, conflicts, unsynced },
    lines: [
      ...lines,
      ...listed("Updated here; read again:", incoming),
      ...listed("Conflicts with your edits, for `cairn resolve`:", withReasons(conflicts)),
      ...(unsynced ? [`The checkout did not follow: ${unsynced} Run \`cairn sync\`.`] : []),
    ],
  };
}

async function sync(
  invocation: Invocation,
): Promise<Pick<CairnError, "incoming" | "conflicts"> & { unsynced?: string }> {
  try {
    return { incoming: (await (await invocation.checkout()).sync()).incoming };
  } catch (thrown) {
    const { incoming, conflicts, message } = CairnError.from(thrown);
    return conflicts ? { incoming, conflicts } : { unsynced: message };
  }
}
