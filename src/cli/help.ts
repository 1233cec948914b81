import { type Command, GLOBAL_OPTIONS, type Option } from "./command.ts";
import { COMMAND_GROUPS } from "./commands/index.ts";
import { columns } from "./format.ts";

const indented = (lines: string[]) => lines.map((line) => `  ${line}`);
/** Breaks a paragraph between words, into lines of up to 100 characters. */
const wrapped = (text: string) => text.match(/\S.{0,99}(?= |$)|\S+/g) ?? [];

export function overview(): string[] {
  const groups = Object.entries(COMMAND_GROUPS);
  const width = Math.max(...groups.flatMap(([, commands]) => commands.map(({ name }) => name.length)));
  return [
    "Cairn: a shared workspace for people and AI agents.",
    "",
    ...indented(
      columns([
        ["cairn serve", "# start a server, and sign in to it"],
        ["cairn create deal --from ./docs", "# make a project of a folder"],
        ["cairn checkout deal && cd deal", "# large files arrive as pointers, their text in _parsed/"],
        ['cairn submit -m "Add the summary"', "# save your work, merged with everyone else's"],
      ]),
    ),
    ...groups.flatMap(([title, commands]) => [
      "",
      title,
      ...commands.map(({ name, summary }) => `  ${name.padEnd(width)}  ${summary}`),
    ]),
    "",
    "`cairn help COMMAND` says more. Every command takes --json.",
  ];
}

export function helpFor(command: Command): string[] {
  return [
    `${command.summary}.`,
    "",
    ...indented(command.examples),
    "",
    `Usage: ${usage(command)}`,
    ...(command.details ? ["", ...wrapped(command.details)] : []),
    "",
    ...indented(columns(optionRows({ ...command.options, ...GLOBAL_OPTIONS }))),
  ];
}

export function usage({ name, operands }: Command): string {
  return ["cairn", name, operands, "[OPTIONS]"].filter(Boolean).join(" ");
}

export function optionRows(options: Record<string, Option>): [string, string][] {
  return Object.entries(options).map(([name, { short, value, many, help }]) => [
    `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}${many ? "…" : ""}`,
    help,
  ]);
}
