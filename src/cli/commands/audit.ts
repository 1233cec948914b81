import { type Command, limitOption } from "../command.ts";
import { columns, nextPageHint } from "../format.ts";

export const audit: Command = {
  name: "audit",
  summary: "Show who changed access or rules, newest first",
  options: {
    project: { value: "NAME", help: "Only this project's, which its owners may read" },
    after: { value: "ID", help: "Start after this event" },
    ...limitOption(100),
  },
  examples: ["cairn audit --project deal"],
  async run(invocation) {
    const page = {
      project: invocation.text("project"),
      after: invocation.text("after"),
      limit: invocation.number("limit", 1),
    };
    const data = await invocation.cairn().audit(page);
    const rows = data.events.map(({ time, actor, action, subject, project, details, confirmed }) => [
      time,
      actor.name,
      confirmed ? action : `${action} (unconfirmed)`,
      subject,
      project ?? "",
      Object.entries(details)
        .map(([key, value]) => `${key}=${value}`)
        .join(" "),
    ]);
    return {
      data,
      lines: [...columns(rows), ...nextPageHint(data.next && `--after ${data.next}`)],
    };
  },
};
