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

const PLAIN_FILES = "Use your shell's own command, and then `cairn submit`.";
const ONE_LINE =
  "A project has one line of history. To have work reviewed first, run `cairn submit --propose`.";
const MERGES_ITSELF = "`cairn sync` and `cairn submit` merge with others' changes by themselves.";

/** Git's commands that have no single counterpart. */
const ADVICE = new Map(
  Object.entries({
    rm: PLAIN_FILES,
    mv: PLAIN_FILES,
    branch: ONE_LINE,
    switch: ONE_LINE,
    merge: MERGES_ITSELF,
    rebase: MERGES_ITSELF,
    stash: "`cairn sync` keeps your edits, so they need not be put aside.",
    reset: "`cairn undo` takes back a change, and `git restore PATH` an edit that is not submitted.",
  }),
);

/** The error for a first word that is no command, with the commands that may have been meant. */
export function unknownCommand(word: string, commands: Command[], second?: string): CairnError {
  const startingWith = (fits: (first: string) => boolean) =>
    commands.map(({ name }) => name).filter((name) => fits(name.split(" ")[0] ?? ""));
  const choices = (names: string[]) => names.map((name) => `\`cairn ${name}\``).join(" or ");
  const family = startingWith((first) => first === word);
  if (family.length > 0 && second === undefined)
    return new CairnError("invalid", `\`cairn ${word}\` needs one more word.`, {
      hint: `Run ${choices(family)}.`,
    });
  if (family.length > 0) {
    const typed = `${word} ${second}`;
    const close = family.filter((name) => isTypoOf(name, typed));
    return noCommand(typed, `Did you mean ${choices(close.length > 0 ? close : family)}?`);
  }
  const advice = ADVICE.get(word);
  if (advice) return noCommand(word, advice);
  const counterpart = FOR_GIT_COMMAND.get(word);
  const meant = counterpart ? [counterpart] : startingWith((first) => isTypoOf(first, word));
  return noCommand(
    word,
    meant.length > 0 ? `Did you mean ${choices(meant)}? \`cairn help\` lists them all.` : "Run `cairn help`.",
  );
}

function noCommand(typed: string, hint: string): CairnError {
  return new CairnError("invalid", `There is no command ${JSON.stringify(typed)}.`, { hint });
}

/** One letter is added, missing or wrong, or two neighbours have changed places. */
export function isTypoOf(name: string, typed: string): boolean {
  let at = 0;
  while (at < name.length && name[at] === typed[at]) at++;
  const [right, wrong] = [name.slice(at), typed.slice(at)];
  const swapped = `${right[1]}${right[0]}${right.slice(2)}`;
  return [right, right.slice(1)].includes(wrong.slice(1)) || [right.slice(1), swapped].includes(wrong);
}
