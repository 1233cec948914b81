import { refreshComments } from "../../client/checkout/state/comments.ts";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { describeActor, shortTime, subjectOf } from "../../model/describe.ts";
import { firstFew } from "../../model/errors.ts";
import { type Command, limitOption, type Option, type Output, PROJECT_OPTION } from "../command.ts";
import { describeComment, describePlace } from "../comment-text.ts";
import { columns, count, nextPageHint } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { sourcePath } from "./search.ts";

const LISTED = 50;
const LISTED_AS_JSON = 1000;
const EXAMPLE_ID = "3f9c2a7e41b0";

const textOption = (help: string): Record<string, Option> => ({
  message: { short: "m", value: "TEXT", help },
});

const add: Command = {
  name: "comment add",
  summary: "Comment on a file, or on a place in it",
  operands: "PATH",
  options: {
    ...textOption("The comment"),
    quote: { value: "WORDS", help: "On these words of the file, or of its parsed text" },
    line: { value: "N", help: "On this line; with --quote, the line that the words are on" },
    page: { value: "N", help: "On this page or slide; with --quote, the one that the words are on" },
    slide: { value: "N", help: "The same as --page" },
    cell: { value: "SHEET!A1", help: "On this cell of a workbook, or of a CSV file" },
    occurrence: { value: "N", help: "Which one, where --quote fits several places" },
    at: { value: "SEQ", help: "The change that you read the file at (default your checkout's, or the head)" },
    ...PROJECT_OPTION,
  },
  examples: [
    'cairn comment add report.md --quote "grew by 12%" -m "The filing says 14%"',
    "cairn comment add model.xlsx --cell 'Model!B7' -m \"Where is this from?\"",
  ],
  details:
    "It follows its place through later edits and renames. Agents see it when they start, sync or read the file.",
  async run(invocation) {
    const path = sourcePath(invocation.enterKnowledge().paths()[0] ?? "");
    const request = {
      path,
      text: invocation.required("message"),
      quote: invocation.text("quote"),
      line: invocation.number("line", 1),
      page: invocation.number("page", 1) ?? invocation.number("slide", 1),
      cell: invocation.text("cell"),
      occurrence: invocation.number("occurrence", 1),
      at: invocation.seq("at"),
    };
    const { commentInCheckout } = await import("../../client/checkout/edits/comment-in-checkout.ts");
    return change(invocation, async (project) => {
      const isHere = request.at === undefined && invocation.isInProject();
      const data = await (isHere
        ? commentInCheckout(await invocation.checkout(), request)
        : project.comments.add(request));
      return { data, lines: [`Added ${data.id} on ${describePlace(data)}`] };
    });
  },
};

const list: Command = {
  name: "comment list",
  summary: "List the open comments, each at its present place",
  operands: "[PATH]",
  options: {
    all: { help: "Also the resolved ones" },
    after: { value: "N", help: "Go on from where the last page ended" },
    limit: {
      value: "N",
      help: `List at most this many (default ${LISTED}, or ${LISTED_AS_JSON} with --json)`,
    },
    ...PROJECT_OPTION,
  },
  examples: ["cairn comment list", "cairn comment list reports --all"],
  details: "Oldest first. Lines, pages and cells are those of the head.",
  async run(invocation) {
    const [path] = invocation.enterKnowledge().paths();
    const all = invocation.has("all") || undefined;
    const data = await invocation.project().comments.list({
      path: path && sourcePath(path),
      all,
      after: invocation.number("after"),
      limit: invocation.number("limit", 1) ?? (invocation.has("json") ? LISTED_AS_JSON : LISTED),
    });
    const lines =
      data.total > 0 ? data.comments.flatMap(describeComment) : [`No ${all ? "" : "open "}comments.`];
    const more = data.next ? [`That is ${data.comments.length} of ${data.total}.`] : [];
    return { data, lines: [...lines, ...more, ...nextPageHint(data.next && `--after ${data.next}`)] };
  },
};

const show: Command = {
  name: "comment show",
  summary: "Show one comment and its replies",
  operands: "ID",
  options: PROJECT_OPTION,
  examples: [`cairn comment show ${EXAMPLE_ID}`],
  async run(invocation) {
    const data = await invocation.project().comments.get(idOf(invocation));
    return { data, lines: describeComment(data) };
  },
};

const reply: Command = {
  name: "comment reply",
  summary: "Reply to a comment",
  operands: "ID",
  options: { ...textOption("The reply"), ...PROJECT_OPTION },
  examples: [`cairn comment reply ${EXAMPLE_ID} -m "It is from page 41 of the filing"`],
  details: "A reply opens a resolved comment again.",
  run: (invocation) =>
    change(invocation, async ({ comments }) => {
      const data = await comments.reply(idOf(invocation), { text: invocation.required("message") });
      return { data, lines: [`Replied to ${data.id}.`] };
    }),
};

const resolve: Command = {
  name: "comment resolve",
  summary: "Mark a comment as resolved",
  operands: "ID",
  options: { ...textOption("A last reply"), ...PROJECT_OPTION },
  examples: [`cairn comment resolve ${EXAMPLE_ID} -m "Corrected to 14%"`],
  run: (invocation) =>
    change(invocation, async ({ comments }) => {
      const data = await comments.resolve(idOf(invocation), { text: invocation.text("message") });
      return { data, lines: [`Resolved ${data.id}.`] };
    }),
};

const reopen: Command = {
  name: "comment reopen",
  summary: "Open a resolved comment again",
  operands: "ID",
  options: PROJECT_OPTION,
  examples: [`cairn comment reopen ${EXAMPLE_ID}`],
  run: (invocation) =>
    change(invocation, async ({ comments }) => {
      const data = await comments.reopen(idOf(invocation));
      return { data, lines: [`${data.id} is open.`] };
    }),
};

const remove: Command = {
  name: "comment remove",
  summary: "Erase a comment and its replies",
  operands: "ID",
  options: PROJECT_OPTION,
  examples: [`cairn comment remove ${EXAMPLE_ID}`],
  details: "For an owner, and for its author while nobody else has replied. It cannot be undone.",
  run: (invocation) =>
    change(invocation, async ({ comments }) => {
      const id = idOf(invocation);
      await comments.remove(id);
      return { data: { id, removed: true }, lines: [`Removed ${id}.`] };
    }),
};

const inbox: Command = {
  name: "inbox",
  summary: "List the proposals and comments that wait for you, in all your projects",
  options: { ...limitOption(LISTED), project: { value: "NAME", help: "Only this project" } },
  examples: ["cairn inbox"],
  async run(invocation) {
    const data = await invocation
      .cairn()
      .inbox({ project: invocation.text("project"), limit: invocation.number("limit") ?? LISTED });
    const rows = data.items.map(({ kind, id, project, paths, actor, time, text }) => [
      kind,
      id,
      project,
      shortTime(time),
      `${firstFew(paths)}, ${describeActor(actor)}: ${subjectOf(text, 80)}`,
    ]);
    const total = `Waiting for you: ${count(data.proposals, "proposal")} and ${count(data.comments, "comment")}.`;
    const warning = data.incomplete ? ["Some projects' servers did not answer, so there may be more."] : [];
    return { data, lines: [total, ...columns(rows), ...warning] };
  },
};

export const commentCommands = [add, list, show, reply, resolve, reopen, remove, inbox];

function idOf({ operands }: Invocation): string {
  return operands[0] ?? "";
}

/** `status` asks no server, so the checkout is told. */
async function change(
  invocation: Invocation,
  work: (project: ProjectClient) => Promise<Output>,
): Promise<Output> {
  const project = invocation.project();
  const output = await work(project);
  const root = invocation.rootOf(project.name);
  return { ...output, afterwards: async () => void (root && (await refreshComments(root, project))) };
}
