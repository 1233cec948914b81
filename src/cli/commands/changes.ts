import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { describeSeqs, describeWriter, shortTime, subjectOf } from "../../model/describe.ts";
import { firstFew } from "../../model/errors.ts";
import type { Change } from "../../model/schemas/changes.ts";
import { type Command, limitOption, PROJECT_OPTION } from "../command.ts";

const DEFAULT_LIMIT = 200;

export const changes: Command = {
  name: "changes",
  summary: "Show who changed what since you last looked",
  options: {
    since: { value: "SEQ", help: "Start after this change instead" },
    summary: { help: "Sum them up by actor and run, in a few lines" },
    ...limitOption(DEFAULT_LIMIT),
    ...PROJECT_OPTION,
  },
  examples: ["cairn changes", "cairn changes --summary", "cairn changes --since 0 --project deal"],
  details: "Oldest first. The server remembers how far each person and agent has looked, in any sandbox.",
  async run(invocation) {
    const project = invocation.project();
    const limit = invocation.number("limit", 1) ?? DEFAULT_LIMIT;
    const asked = invocation.seq("since");
    if (invocation.has("summary")) {
      const data = await project.summary({ since: asked });
      return { data, lines: data.text.split("\n"), afterwards: () => markSeen(project, data, data.head) };
    }
    const { cursor, ...page } = await project.catchUp({ since: asked, limit });
    while (page.next !== undefined && page.changes.length < limit) {
      const { changes, next, head } = await project.changes({
        since: page.next,
        limit: limit - page.changes.length,
      });
      Object.assign(page, { changes: page.changes.concat(changes), next, head });
    }
    const since = page.changes[0] ? page.changes[0].seq - 1 : cursor;
    const last = page.changes.at(-1)?.seq;
    if (last === undefined) return { data: page, lines: [`No changes since ${asked ?? cursor}.`] };
    const lines = page.changes.flatMap(describeChange);
    if (page.next !== undefined)
      lines.push(
        `${page.head - page.next} more: cairn changes --since ${page.next}${invocation.projectFlag()}`,
      );
    return { data: page, lines, afterwards: () => markSeen(project, { cursor, since }, last) };
  },
};

/** A listing that starts past the cursor has skipped changes, which are still unseen. */
async function markSeen(project: ProjectClient, from: { cursor: number; since: number }, last: number) {
  if (from.since <= from.cursor && last > from.cursor) await project.moveCursor(last);
}

export function describeChange(change: Change & { undoneBy?: number }): string[] {
  const { seq, time, actor, run, message, paths, undoes = [], undoneBy, proposal, acceptedBy } = change;
  const heading = `${seq}  ${shortTime(time)}  ${describeWriter(actor, run)}: ${subjectOf(message)}`;
  const details = [
    firstFew(paths, 8),
    undoes.length > 0 && `Takes back ${describeSeqs(undoes)}.`,
    acceptedBy && `Proposal ${proposal}, accepted by ${acceptedBy.name}.`,
    undoneBy && `Undone by change ${undoneBy}.`,
  ];
  return [heading, ...details.flatMap((detail) => (detail ? `    ${detail}` : []))];
}
