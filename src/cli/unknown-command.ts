import { CairnError } from "../model/errors.ts";
import type { Command } from "./command.ts";

/** What someone who types one of Git's commands is looking for. */
const FOR_GIT_COMMAND = new Map(
  Object.entries({
    init: "create",
    clone: "checkout",
    add: "submit",
    commit: "submit",
    push: "submit",
    fetch: "sync",
    pull: "sync",
    revert: "undo",
    tag: "label add",
  }),
);

/** The error for a first word that is no command, with the commands that may have been meant. */
export function unknownCommand(word: string, commands: Command[]): CairnError {
  const startingWith = (fits: (first: string) => boolean) =>
    commands.map(({ name }) => name).filter((name) => fits(name.split(" ")[0] ?? ""));
  const choices = (names: string[]) => names.map((name) => `\`cairn ${name}\``).join(" or ");
  const family = startingWith((first) => first === word);
  if (family.length > 0)
    return new CairnError("invalid", `\`cairn ${word}\` needs one more word.`, {
      hint: `Run ${choices(family)}.`,
    });
  const counterpart = FOR_GIT_COMMAND.get(word);
  const meant = counterpart ? [counterpart] : startingWith((first) => isTypoOf(first, word));
  return new CairnError("invalid", `There is no command ${JSON.stringify(word)}.`, {
    hint:
      meant.length > 0
        ? `Did you mean ${choices(meant)}? \`cairn help\` lists them all.`
        : "Run `cairn help`.",
  });
}

/** One letter is added, missing or wrong, or two neighbours have changed places. */
function isTypoOf(name: string, typed: string): boolean {
  let at = 0;
  while (at < name.length && name[at] === typed[at]) at++;
  const [right, wrong] = [name.slice(at), typed.slice(at)];
  const swapped = `${right[1]}${right[0]}${right.slice(2)}`;
  return [right, right.slice(1)].includes(wrong.slice(1)) || [right.slice(1), swapped].includes(wrong);
}
