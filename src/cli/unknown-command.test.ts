import { expect, test } from "vitest";
import { COMMANDS } from "./commands/index.ts";
import { unknownCommand } from "./unknown-command.ts";

test.each([
  ["sumbit", ["submit"]],
  ["submt", ["submit"]],
  ["subbmit", ["submit"]],
  ["statys", ["status"]],
  ["labels", ["label add", "label list", "label remove"]],
  ["pull", ["sync"]],
  ["constructor", []],
  ["", []],
])("%j leads to %j", (word, meant) => {
  const named = unknownCommand(word, COMMANDS).hint.match(/(?<=`cairn )[^`]+/g);
  expect(named).toEqual([...meant, "help"]);
});

test.each([
  ["lst", ["token list"]],
  ["show", ["token create", "token list", "token revoke"]],
])("token %s is named whole, and leads to %j", (second, meant) => {
  const { message, hint } = unknownCommand("token", COMMANDS, second);
  expect([message, hint.match(/(?<=`cairn )[^`]+/g)]).toEqual([
    `There is no command "token ${second}".`,
    meant,
  ]);
});

test.each([
  ["mv", "`cairn submit`"],
  ["branch", "--propose"],
  ["rebase", "`cairn sync`"],
  ["reset", "`cairn undo`"],
])("Git's %s leads to %s", (word, advice) => {
  expect(unknownCommand(word, COMMANDS).hint).toContain(advice);
});
