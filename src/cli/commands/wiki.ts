import { formatStale } from "../../knowledge/pages/marks.ts";
import { type Command, limitOption, PROJECT_OPTION } from "../command.ts";
import { columns, listed } from "../format.ts";

export const wikiCommands: Command[] = [
  {
    name: "wiki index",
    summary: "List a knowledge project's pages",
    options: {
      characters: { value: "N", help: "Print at most this many (default 20000)" },
      ...PROJECT_OPTION,
    },
    examples: ["cairn wiki index --project handbook"],
    async run(invocation) {
      const data = await (await invocation.knowledge()).wiki.index({
        characters: invocation.number("characters", 1),
      });
      const more = data.shown < data.total ? "; --characters shows more" : "";
      return { data, lines: `${data.text}${data.shown} of ${data.total} pages${more}.`.split("\n") };
    },
  },
  {
    name: "wiki report",
    summary: "List a wiki's stale citations, missing pages and orphans",
    options: { ...limitOption(100), ...PROJECT_OPTION },
    examples: ["cairn wiki report --project handbook"],
    async run(invocation) {
      const data = await (await invocation.knowledge()).wiki.report({ limit: invocation.number("limit", 1) });
      const { stale, missing, orphans, totals } = data;
      const lines = [
        ...listed(`Stale citations (${totals.stale}):`, stale.map(formatStale)),
        ...listed(
          `Not yet written (${totals.missing}):`,
          missing.map(({ target }) => target),
        ),
        ...listed(`Nothing links to (${totals.orphans}):`, orphans),
      ];
      return { data, lines: lines.length > 0 ? lines : ["Nothing to report."] };
    },
  },
  {
    name: "source add",
    summary: "Have a wiki's curator follow a project",
    operands: "NAME",
    options: PROJECT_OPTION,
    examples: ["cairn source add deal --project handbook"],
    details: "It needs an owner of both projects, since the wiki's readers will see what the source holds.",
    async run(invocation) {
      const [project, name = ""] = [await invocation.knowledge(), ...invocation.operands];
      await project.wiki.addSource(name);
      return {
        data: { name },
        lines: [`${project.name} follows ${name}. Next: cairn curate --project ${project.name}`],
      };
    },
  },
  {
    name: "source list",
    summary: "List the projects that a wiki's curator follows",
    options: PROJECT_OPTION,
    examples: ["cairn source list --project handbook"],
    async run(invocation) {
      const sources = await (await invocation.knowledge()).wiki.sources();
      const rows = sources.map(({ name, cursor, failure }) => [
        name,
        cursor ? `read up to change ${cursor.seq}` : "",
        failure ? `The curator failed: ${failure}` : "",
      ]);
      return {
        data: { sources },
        lines: rows.length > 0 ? columns(rows) : ["No sources. Next: cairn source add NAME"],
      };
    },
  },
  {
    name: "source followers",
    summary: "List the wikis that follow a project",
    options: PROJECT_OPTION,
    examples: ["cairn source followers --project deal"],
    details: "It needs an owner of the project. Those wikis' readers may see what it holds.",
    async run(invocation) {
      const followers = await invocation.project().wiki.followers();
      return { data: { followers }, lines: followers.length > 0 ? followers : ["No wiki follows it."] };
    },
  },
  {
    name: "source remove",
    summary: "Have a wiki's curator stop following a project",
    operands: "NAME",
    options: PROJECT_OPTION,
    examples: ["cairn source remove deal --project handbook"],
    details:
      "It needs an owner of either project. The pages stay, and `source add` carries on from where it was.",
    async run(invocation) {
      const [name = ""] = invocation.operands;
      await (await invocation.knowledge()).wiki.removeSource(name);
      return { data: { name, removed: true }, lines: [`No longer following ${name}.`] };
    },
  },
];
