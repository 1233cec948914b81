import { expect, test } from "vitest";
import { parseArguments } from "./arguments.ts";
import { COMMANDS } from "./commands/index.ts";

test.each([
  ["submit", "--mesage", " Did you mean --message?"],
  ["sync", "--wait", " Did you mean --wait-text?"],
  ["log", "-3", " Put -- before a name that starts with a dash."],
  ["status", "-s", ""],
])("%s %s is refused with advice that fits", (word, option, advice) => {
  const command = COMMANDS.find(({ name }) => name === word);
  expect(() => parseArguments(command, [option])).toThrow(
    expect.objectContaining({ message: `There is no option ${option}.${advice}` }),
  );
});
