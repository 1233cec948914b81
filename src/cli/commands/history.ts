import { isUtf8 } from "node:buffer";
import type { FolderEntry } from "../../api/history.ts";
import { bytesOf } from "../../client/sdk/http/transport.ts";
import { parseSeq, periodOf } from "../../model/moment.ts";
import { shellQuoted } from "../../system/shell.ts";
import { type Command, limitOption, PROJECT_OPTION } from "../command.ts";
import { byteSize, columns, nextPageHint } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { print } from "../print.ts";
import { describeChange } from "./changes.ts";
import { secondsIn } from "./duration.ts";

const AT_OPTION = { at: { value: "SEQ", help: "As of this change, instead of the head" } };

const ls: Command = {
  name: "ls",
  summary: "List a folder as the server has it, with real sizes",
  operands: "[PATH]",
  options: {
    recursive: { short: "r", help: "List the files at every depth" },
    ...AT_OPTION,
    after: { value: "PATH", help: "Go on from where the last page ended" },
    ...limitOption(1000),
    ...PROJECT_OPTION,
  },
  examples: ["cairn ls --project deal", "cairn ls reports --recursive --at 12"],
  async run(invocation) {
    const data = await invocation
      .enterKnowledge()
      .project()
      .list(invocation.path(invocation.operands[0] ?? "."), {
        at: invocation.seq("at"),
        after: invocation.text("after"),
        limit: invocation.number("limit", 1),
        recursive: invocation.has("recursive"),
      });
    const more = data.next && `--at ${data.seq} --after ${shellQuoted(data.next)}`;
    return { data, lines: [...data.entries.map(describeEntry), ...nextPageHint(more)] };
  },
};

const log: Command = {
  name: "log",
  summary: "List changes, newest first",
  operands: "[PATH]",
  options: {
    actor: { value: "NAME", help: "Only this person's or agent's" },
    run: { value: "ID", help: "Only this run's. Of several with its name, your own or the one of --actor" },
    since: { value: "SEQ|TIME", help: "Only after this change, or from this time on" },
    until: { value: "SEQ|TIME", help: "Only before this change or time" },
    before: { value: "SEQ", help: "Go on from where the last page ended" },
    ...limitOption(50),
    ...PROJECT_OPTION,
  },
  examples: ["cairn log notes.md", "cairn log --actor analyst --since 2d --project deal"],
  details:
    "A file or folder is followed through renames. A time is an age such as 90m, 12h, 2d or 1w, or ISO 8601 such as 2026-03-01 or 2026-03-01T09:00, in UTC unless it names an offset.",
  async run(invocation) {
    const [sinceSeq, untilSeq] = ["since", "until"].map((option) => namesChange(invocation.text(option)));
    const data = await invocation
      .enterKnowledge()
      .project()
      .log({
        path: invocation.paths()[0],
        actor: invocation.text("actor"),
        run: invocation.text("run"),
        since: sinceSeq ? invocation.seq("since") : undefined,
        from: sinceSeq ? undefined : timeOption(invocation, "since"),
        until: untilSeq ? undefined : timeOption(invocation, "until"),
        before: invocation.seq("before") ?? (untilSeq ? invocation.seq("until") : undefined),
        limit: invocation.number("limit", 1),
      });
    const lines = data.changes.length > 0 ? data.changes.flatMap(describeChange) : ["No changes."];
    return { data, lines: [...lines, ...nextPageHint(data.next && `--before ${data.next}`)] };
  },
};

const show: Command = {
  name: "show",
  summary: "Print a file's real bytes",
  operands: "PATH",
  options: { ...AT_OPTION, ...PROJECT_OPTION },
  examples: ["cairn show notes.md --at 12", "cairn show report.pdf --project deal > report.pdf"],
  details: "With --json the content is `text`, or `base64` if it is not UTF-8.",
  async run(invocation) {
    const [path = ""] = invocation.enterKnowledge().paths();
    const { needsRecord, recordShown } = await import("../../client/checkout/edits/shown-versions.ts");
    const stream = await invocation.project().readStream(path, { at: invocation.seq("at") });
    const root = invocation.rootOf(invocation.projectName());
    const isRecorded = root !== undefined && needsRecord(root, path, stream);
    if (!isRecorded && !invocation.has("json")) {
      for await (const chunk of stream.body) await print(chunk);
      return undefined;
    }
    const file = Buffer.from(await bytesOf(stream));
    if (isRecorded) recordShown(root, path, stream.seq, file);
    if (!invocation.has("json")) {
      await print(file);
      return undefined;
    }
    return { data: { path, seq: stream.seq, ...contentFields(file) }, lines: [] };
  },
};

const blame: Command = {
  name: "blame",
  summary: "Show who last wrote each line of a file, or cell of a workbook",
  operands: "PATH",
  options: {
    ...AT_OPTION,
    after: { value: "LINE", help: "Start after this line" },
    ...limitOption(1000),
    ...PROJECT_OPTION,
  },
  examples: ["cairn blame notes.md", "cairn blame data.csv --after 200 --limit 20", "cairn blame model.xlsx"],
  async run(invocation) {
    const data = await invocation
      .enterKnowledge()
      .project()
      .blame(invocation.paths()[0] ?? "", {
        at: invocation.seq("at"),
        after: invocation.number("after"),
        limit: invocation.number("limit", 1),
      });
    const accepters = new Map(
      data.changes.map(({ seq, acceptedBy }) => [seq, acceptedBy && `, accepted by ${acceptedBy.name}`]),
    );
    const margins = columns(
      data.lines.map(({ cell, seq, actor }) => [
        ...(cell ? [cell] : []),
        `${seq ?? "?"}`,
        `${actor?.name ?? ""}${accepters.get(seq ?? 0) ?? ""}`,
        "|",
      ]),
    );
    const width = `${data.lines.at(-1)?.line}`.length;
    const lines = [
      ...data.lines.map(({ line, text }, index) => `${`${line}`.padStart(width)}  ${margins[index]} ${text}`),
      ...(data.stoppedAt ? [`Lines marked ? come from change ${data.stoppedAt} or an earlier one.`] : []),
      ...nextPageHint(data.next && `--at ${data.seq} --after ${data.next}`),
    ];
    return { data, lines };
  },
};

export const historyCommands = [log, ls, show, blame];

/** A file's bytes, as `--json` gives them. */
export function contentFields(file: Buffer) {
  return {
    size: file.length,
    ...(isUtf8(file) ? { text: file.toString() } : { base64: file.toString("base64") }),
  };
}

function describeEntry({ path, kind, size }: FolderEntry): string {
  return `${(kind === "file" ? byteSize(size ?? 0) : kind).padStart(8)}  ${path}${kind === "folder" ? "/" : ""}`;
}

/** An age such as 2d is no label here. */
function namesChange(typed = ""): boolean {
  return parseSeq(typed) !== undefined && !periodOf(typed) && secondsIn(typed) === undefined;
}

/** Completes what people type into the ISO 8601 that the server checks. */
function timeOption(invocation: Invocation, option: string): string | undefined {
  const typed = invocation.text(option);
  if (typed === undefined) return undefined;
  const age = secondsIn(typed);
  if (age !== undefined) return new Date(Math.max(Date.now() - age * 1000, 0)).toISOString();
  const [, date, time = "00:00", seconds = ":00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/.exec(typed) ?? [];
  if (date) return `${date}T${time}${seconds}${zone}`;
  throw invocation.misuse(`--${option} takes a time such as 2d, 2026-03-01 or 2026-03-01T09:00.`);
}
