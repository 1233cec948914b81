import type { ProposalDiff } from "../../api/proposals.ts";
import { bytesOf } from "../../client/sdk/http/transport.ts";
import { describeActor, describeWriter, shortTime, subjectOf } from "../../model/describe.ts";
import { firstFew } from "../../model/errors.ts";
import type { Proposal } from "../../model/schemas/proposals.ts";
import { shellQuoted } from "../../system/shell.ts";
import { type Command, limitOption, PROJECT_OPTION } from "../command.ts";
import { describeConflicts } from "../conflicts.ts";
import { columns, listed, nextPageHint } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { asText, print } from "../print.ts";
import { contentFields } from "./history.ts";

const REVISION_OPTION = {
  revision: {
    value: "N",
    help: "Only if it is still at this revision (default the last that you were shown)",
  },
};

const list: Command = {
  name: "proposal list",
  summary: "List the changes that wait for a person",
  options: {
    all: { help: "Also those that were accepted, rejected or withdrawn" },
    waiting: { help: "Only those that you may decide on" },
    mine: { help: "Only your own" },
    ...PROJECT_OPTION,
  },
  examples: ["cairn proposal list", "cairn proposal list --all --project deal"],
  async run(invocation) {
    const project = invocation.project();
    const status = invocation.has("all") ? ("all" as const) : undefined;
    const query = { status, waiting: invocation.has("waiting"), mine: invocation.has("mine"), limit: 1000 };
    const proposals: Proposal[] = [];
    let after: string | undefined;
    do {
      const page = await project.proposals({ ...query, after });
      proposals.push(...page.proposals);
      after = page.next;
    } while (after);
    const rows = proposals.map(({ id, status, updated, actor, message, paths }) => [
      id,
      status,
      shortTime(updated),
      actor.name,
      `${subjectOf(message, 60)} (${firstFew(paths, 2)})`,
    ]);
    return { data: { proposals }, lines: rows.length > 0 ? columns(rows) : ["No proposals."] };
  },
};

const show: Command = {
  name: "proposal show",
  summary: "Show a proposal as it would land now",
  operands: "ID [PATH]",
  options: {
    after: { value: "PATH", help: "Go on from where the last page ended" },
    ...limitOption(100),
    "max-bytes": { value: "N", help: "Show at most this much text (default 100000)" },
    ...PROJECT_OPTION,
  },
  examples: ["cairn proposal show p3fa91c07d2", "cairn proposal show p3fa91c07d2 model.xlsx"],
  details:
    "It is merged with the head, and shown by cell and slide for Office files. Your next accept or reject is of the revision that this last showed in full.",
  async run(invocation) {
    const { id, paths } = operandsOf(invocation);
    const diff = await invocation.project().proposalDiff(id, {
      path: paths[0],
      after: invocation.text("after"),
      limit: invocation.number("limit", 1),
      maxBytes: invocation.number("max-bytes", 1),
    });
    const { proposal, ...rest } = diff;
    if (invocation.has("json")) return { data: { ...proposal, ...rest }, lines: [] };
    const { forTerminal } = await import("../diff-text.ts");
    const hasColours = (await import("node:tty")).isatty(1) && process.stdout.hasColors();
    await print(asText(heading(proposal)) + forTerminal(diff, hasColours));
    return { data: diff, lines: footing(diff, invocation) };
  },
};

const read: Command = {
  name: "proposal file",
  summary: "Print a proposed file's real bytes",
  operands: "ID PATH",
  options: PROJECT_OPTION,
  examples: ["cairn proposal file p3fa91c07d2 model.xlsx > /tmp/proposed.xlsx"],
  details:
    "The file is as it would land now or, if it is in conflict, as its author wrote it. With --json it is `text`, or `base64`.",
  async run(invocation) {
    const {
      id,
      paths: [path = ""],
    } = operandsOf(invocation);
    const project = invocation.project();
    const request = project.requestFor("readProposedFile", { params: { id, path } });
    const response = await project.connection.request(request, async (reply) => reply);
    if (invocation.has("json"))
      return { data: { path, ...contentFields(Buffer.from(await bytesOf(response))) }, lines: [] };
    for await (const chunk of response.body) await print(chunk);
    return undefined;
  },
};

const accept: Command = {
  name: "proposal accept",
  summary: "Land a proposal, or some of its paths",
  operands: "ID [PATH…]",
  options: { ...REVISION_OPTION, ...PROJECT_OPTION },
  examples: ["cairn proposal accept p3fa91c07d2", "cairn proposal accept p3fa91c07d2 reports/summary.md"],
  details:
    "Only a person who may write those paths may. The other paths stay open. If it has been revised since you were shown it, nothing lands, and the exit code is 3.",
  async run(invocation) {
    const { id, paths } = operandsOf(invocation);
    const revision = invocation.number("revision", 1);
    const data = await invocation
      .project()
      .acceptProposal(id, { revision, paths: paths.length > 0 ? paths : undefined });
    const { seq, proposal } = data;
    const lines = [
      ...(data.paths.length > 0
        ? listed(`Accepted as change ${seq}:`, data.paths)
        : [`Accepted. Change ${seq} holds it all already.`]),
      ...listed("Merged with others' edits:", data.merged),
      ...listed("Still open:", proposal.status === "open" ? proposal.paths : []),
      ...(data.paths.length > 0 && invocation.isInProject()
        ? ["`cairn sync` brings it into this folder."]
        : []),
    ];
    return { data, lines };
  },
};

const reject: Command = {
  name: "proposal reject",
  summary: "Turn a proposal down",
  operands: "ID",
  options: {
    message: { short: "m", value: "WHY", help: "The reason, which its author is told" },
    ...REVISION_OPTION,
    ...PROJECT_OPTION,
  },
  examples: ['cairn proposal reject p3fa91c07d2 -m "The margin is from 2024"'],
  details: "Only a person who may write its paths may. Its author's files stay as they are.",
  async run(invocation) {
    const body = { reason: invocation.required("message"), revision: invocation.number("revision", 1) };
    const data = await invocation.project().rejectProposal(operandsOf(invocation).id, body);
    return { data, lines: [`Rejected ${data.id}.`] };
  },
};

const withdraw: Command = {
  name: "proposal withdraw",
  summary: "Take back your own proposal, or your agent's",
  operands: "ID",
  options: PROJECT_OPTION,
  examples: ["cairn proposal withdraw p3fa91c07d2"],
  details: "In its checkout the files stay as they are, as ordinary edits.",
  async run(invocation) {
    const data = await invocation.project().withdrawProposal(operandsOf(invocation).id);
    return { data, lines: [`Withdrew ${data.id}.`] };
  },
};

export const proposalCommands = [list, show, read, accept, reject, withdraw];

function operandsOf(invocation: Invocation) {
  const [id = "", ...typed] = invocation.operands;
  if (id === "") throw invocation.misuse("Give the proposal's id.");
  return { id, paths: typed.map((path) => invocation.path(path)) };
}

function heading({
  id,
  status,
  revision,
  actor,
  run,
  updated,
  message,
  kept,
  accepted,
  closedBy,
  reason,
}: Proposal): string[] {
  const indented = (text: string) =>
    text
      .trimEnd()
      .split(/\r?\n/)
      .map((line) => `    ${line}`);
  return [
    `Proposal ${id}, revision ${revision}, ${status}  ${shortTime(updated)}  ${describeWriter(actor, run)}`,
    ...indented(message),
    ...(kept ? ["It could not land when its author stopped."] : []),
    ...accepted.map(
      ({ seq, by, paths }) => `Accepted by ${describeActor(by)} as change ${seq}: ${firstFew(paths)}`,
    ),
    ...(reason
      ? [closedBy ? `Rejected by ${describeActor(closedBy)}:` : "Closed:", ...indented(reason)]
      : []),
    "",
  ];
}

function footing(
  { proposal, files, total, next, conflicts, mayDecide }: ProposalDiff,
  invocation: Invocation,
): string[] {
  const { status } = proposal;
  const nothing = status === "open" ? "It would change nothing now." : "Its files are no longer kept.";
  return [
    ...(total === 0 && invocation.operands.length === 1 ? [nothing] : []),
    ...(files.at(-1)?.truncated ? ["A larger --max-bytes shows more of this file."] : []),
    ...nextPageHint(next && `--after ${shellQuoted(next)}`),
    ...describeConflicts("These cannot land now:", conflicts),
    ...(mayDecide ? [howToDecide(proposal, conflicts.length > 0, invocation)] : []),
  ];
}

/** Commands that work as they are printed, and accept no more than was shown. */
function howToDecide({ id, revision }: Proposal, hasConflicts: boolean, invocation: Invocation): string {
  const [, path] = invocation.operands;
  // The server does not take a look at some files for a look at the revision.
  const flags = (path ? ` --revision ${revision}` : "") + invocation.projectFlag();
  const reject = `\`cairn proposal reject ${id} -m WHY${flags}\``;
  if (hasConflicts)
    return `Accept its other paths with \`cairn proposal accept ${id} PATH…${flags}\`, or run ${reject}.`;
  return `Run \`cairn proposal accept ${id}${path ? ` ${shellQuoted(path)}` : ""}${flags}\`, or ${reject}.`;
}
