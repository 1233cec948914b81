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
