import { formatOfCode, ListCounter, type ListLevel, templateOf, type WordList } from "../../prose/lists.ts";
import type { Fonts } from "./fonts.ts";
import { findGroups, type Group, wordIn } from "./groups.ts";

/** By the number with which paragraphs refer to them. */
export function readLists(root: Group, fonts: Fonts): Map<number | undefined, WordList> {
  const levelsIn = (group: Group) => findGroups(group, "listlevel").map((level) => readLevel(level, fonts));
  const definitions = new Map(
    findGroups(findGroups(root, "listtable")[0], "list").map((list) => [
      wordIn(list, "listid")?.value,
      { levels: levelsIn(list), counter: new ListCounter() },
    ]),
  );
  const lists = new Map<number | undefined, WordList>();
  for (const use of findGroups(findGroups(root, "listoverridetable")[0], "listoverride")) {
    const definition = definitions.get(wordIn(use, "listid")?.value);
    if (!definition) continue;
    const [levels, restarts] = [[...definition.levels], new Map<number, number>()];
    for (const [depth, override] of findGroups(use, "lfolevel").entries()) {
      const level = levelsIn(override)[0] ?? levels[depth];
      if (level) levels[depth] = { ...level, start: wordIn(override, "levelstartat")?.value ?? level.start };
      if (wordIn(override, "listoverridestartat")) restarts.set(depth, levels[depth]?.start ?? 1);
    }
    lists.set(wordIn(use, "ls")?.value, { ...definition, levels, restarts });
  }
  return lists;
}

function readLevel(level: Group, fonts: Fonts): ListLevel {
  const number = (word: string) => wordIn(level, word)?.value;
  // The first character is the length of the rest.
  const stored = fonts.textOf(findGroups(level, "leveltext")[0], number("f"));
  return {
    format: formatOfCode(number("levelnfc") ?? number("levelnfcn") ?? 0),
    template: templateOf(stored.slice(1, 1 + stored.charCodeAt(0))),
    start: number("levelstartat") ?? 1,
    font: fonts.name(number("f")),
    isLegal: number("levellegal") === 1,
    restartedBy: number("levelnorestart") === 1 ? 0 : undefined,
  };
}
