import type { Submitted } from "../../client/checkout/sync/submit.ts";
import type { Synced } from "../../client/checkout/sync/sync.ts";
import type { WithKnowledge } from "../../client/knowledge/across.ts";
import { officeKindOf } from "../../merge/drivers/office/extensions.ts";
import { KNOWLEDGE_FOLDER } from "../../model/paths.ts";
import { type Command, PROJECT_OPTION, WITH_OPTION } from "../command.ts";
import { describeOpenComments } from "../comment-text.ts";
import { withSaveOthersHint } from "../conflict-hint.ts";
import { describeConflicts } from "../conflicts.ts";
import { columns, count, listed, withReasons } from "../format.ts";
import { progressBar } from "../progress.ts";
import { describeOwnProposals } from "../proposal-text.ts";
import { describeRepairs } from "../repairs.ts";
import { credentialHelper } from "../self.ts";

const checkout: Command = {
  name: "checkout",
  summary: "Put a project's files in a folder",
  operands: "NAME [DIR]",
  options: {
    ...WITH_OPTION,
    history: { help: "Also fetch every earlier commit, for `git log`" },
    download: { help: "Make every large file real, also those that arrive later" },
    "no-text": { help: "Leave out the parsed text of documents" },
  },
  examples: [
    "cairn checkout deal",
    "cairn checkout deal --with handbook",
    "cairn checkout deal --download",
    "cairn checkout deal /tmp/work --no-text",
  ],
  details:
    "Large and binary files arrive as pointers, and their text in _parsed/. On an existing checkout, or inside one, this syncs.",
  async run(invocation) {
    const { checkOutWith } = await import("../../client/knowledge/loaded.ts");
    const [name = "", dir = invocation.rootOf(name) ?? name] = invocation.operands;
    const made = await checkOutWith(name, dir, invocation.all("with") ?? [], {
      history: invocation.has("history"),
      download: invocation.has("download"),
      text: !invocation.has("no-text"),
      credentialHelper: credentialHelper(),
      onProgress: progressBar(),
    });
    const { seq, run } = made.position();
    const { leftBehind: behind } = made;
    return {
      data: { dir: made.dir, seq, run, ...(behind.length > 0 && { behind }) },
      lines: [`${name} is in ${made.dir}, at change ${seq}.`, ...describeBehind(behind)],
    };
  },
};

const status: Command = {
  name: "status",
  summary: "Show what a submit would save, and what it would leave out",
  options: PROJECT_OPTION,
  examples: ["cairn status"],
  async run(invocation) {
    const data = await invocation.inEach((checkout) => checkout.status());
    const lines = [
      `${data.project} at change ${data.seq}${data.changed.length === 0 ? ", with nothing to submit" : ""}.`,
      ...(data.unsettled
        ? ["The last submit got no answer. The next command that reaches the server will settle it."]
        : []),
      ...listed("Changed:", columns(data.changed.map(({ status, path }) => [status, path]))),
      ...describeOwnProposals(data),
      ...describeRepairs(data),
      ...unsaved(data),
      ...describeOpenComments(data),
    ];
    return { data, lines };
  },
};

const submit: Command = {
  name: "submit",
  summary: "Save your changes, merged with everyone else's",
  operands: "[PATH…]",
  options: {
    message: { short: "m", value: "MESSAGE", help: "What the change is for" },
    propose: { help: "Save it as a proposal, which waits for a person" },
    strict: { help: "Have the server refuse a stale base; merge here and try again" },
    "skip-conflicts": { help: "Save the other files when some are in conflict" },
    ...PROJECT_OPTION,
  },
  examples: [
    'cairn submit -m "Add the summary"',
    'cairn submit -m "Save the report" output/report.md',
    'cairn submit --propose -m "Draft the cover letter"',
  ],
  details:
    "There is no staging. Naming an ignored file saves it. Pages in _knowledge/ go to their own project. The checkout ends in sync with the head, and exit 0 means that the change landed. Without --propose, exit 7 means that it waits as a proposal.",
  async run(invocation) {
    const message = invocation.required("message");
    const strict = invocation.has("strict") || undefined;
    const propose = invocation.has("propose") || undefined;
    const skipConflicts = invocation.has("skip-conflicts");
    const data = await invocation
      .inEach((checkout, paths) => checkout.submit({ message, paths, strict, skipConflicts, propose }))
      .catch((error) => Promise.reject(withSaveOthersHint(error, invocation)));
    const lines = [
      ...(data.paths.length > 0
        ? listed(savedHeading(data), data.paths)
        : [data.proposal ? `Proposed as ${data.proposal}.` : `Nothing to submit, at change ${data.seq}.`]),
      ...arrivals(data),
      ...describeOwnProposals(data),
      ...describeRepairs(data),
      ...unsaved(data),
    ];
    return { data, lines };
  },
};

const sync: Command = {
  name: "sync",
  summary: "Bring in others' changes, keeping yours",
  options: {
    "wait-text": { help: "Return only once no document is waiting to be parsed" },
    ...PROJECT_OPTION,
  },
  examples: ["cairn sync", "cairn sync --wait-text && rg 'net revenue'"],
  async run(invocation) {
    const data = await invocation.inEach((checkout) =>
      checkout.sync({ waitText: invocation.has("wait-text") }),
    );
    const pending =
      data.pending > 0
        ? [`${count(data.pending, "document")} still to be parsed; --wait-text waits for the text.`]
        : [];
    return {
      data,
      lines: [
        `At change ${data.seq}.`,
        ...arrivals(data),
        ...describeOwnProposals(data),
        ...describeRepairs(data),
        ...pending,
        ...describeOpenComments(data),
      ],
    };
  },
};

const resolve: Command = {
  name: "resolve",
  summary: "Settle a conflict",
  operands: "PATH…",
  options: {
    mine: { help: "Let the working file win each clash, and keep the others' remaining edits" },
    whole: { help: "With --mine: take the working file exactly as it is" },
    merged: { help: "Take the merged file in _conflicts/PATH/, once you have edited its markers away" },
    theirs: { help: "Take the other version" },
    both: { help: "Take the other version, and keep the working file as a copy that is named after you" },
    ...PROJECT_OPTION,
  },
  examples: [
    "cairn resolve notes.md --mine",
    "cairn resolve notes.md --merged",
    "cairn resolve report.pdf --both",
  ],
  details:
    "The other versions are in _conflicts/PATH/: base, theirs, and merged, which has markers at each clash. Submit afterwards.",
  async run(invocation) {
    const [resolution, ...others] = (["mine", "merged", "theirs", "both"] as const).filter((flag) =>
      invocation.has(flag),
    );
    if (!resolution || others.length > 0)
      throw invocation.misuse("Choose one of --mine, --merged, --theirs and --both.");
    const whole = invocation.has("whole");
    if (whole && resolution !== "mine") throw invocation.misuse("--whole goes with --mine.");
    const data = await invocation.inEach((checkout, paths) => checkout.resolve(paths, resolution, { whole }));
    return {
      data,
      lines: [
        ...listed("Resolved:", data.paths),
        ...listed("Changed here; read again:", data.incoming),
        ...listed("Your version is kept as:", data.copies),
        ...listed("Not in the result, but kept as:", data.discarded),
      ],
    };
  },
};

export const checkoutCommands = [checkout, status, submit, sync, resolve];

function savedHeading({ seq, paths, knowledge = [] }: Submitted & WithKnowledge): string {
  const ofFiles = paths.some((path) => !path.startsWith(`${KNOWLEDGE_FOLDER}/`)) ? [`change ${seq}`] : [];
  const ofPages = knowledge
    .filter(({ project }) => paths.some((path) => path.startsWith(`${KNOWLEDGE_FOLDER}/${project}/`)))
    .map(({ project, seq }) => `change ${seq} of ${project}`);
  return `Saved as ${[...ofFiles, ...ofPages].join(" and ")}:`;
}

function unsaved({ skipped, conflicts }: Pick<Submitted, "skipped" | "conflicts">): string[] {
  return [
    ...listed("Left out:", withReasons(skipped)),
    ...describeConflicts("Conflicts, for `cairn resolve`:", conflicts),
  ];
}

function arrivals({
  mergedWith,
  incoming,
  behind,
}: Pick<Synced, "mergedWith" | "incoming" | "behind">): string[] {
  const merges = mergedWith.map(({ path, actors }) =>
    actors.length > 0 ? `${path}, with ${actors.join(", ")}` : path,
  );
  return [
    ...listed("Merged:", merges),
    ...listed("Changed by others; read again:", incoming),
    ...describeBehind(behind),
  ];
}

function describeBehind(behind: string[]): string[] {
  return [
    ...listed(
      "Open in a program, read-only or damaged on the server, so not brought up to date; sync again later:",
      behind,
    ),
    ...(behind.some(officeKindOf)
      ? ["If Office has crashed, delete the file's lock: ~$NAME or .~lock.NAME#."]
      : []),
  ];
}
