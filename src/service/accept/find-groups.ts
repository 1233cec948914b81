import { getOrInsert } from "../../collections/get-or-insert.ts";
import { eachInTurns, groupInTurns } from "../../collections/turns.ts";
import { anyPattern, extensionPattern, type Group, namePattern } from "../../model/lfs-groups.ts";
import { foldersAbove, splitPath } from "../../model/paths.ts";

export interface GroupedFile {
  path: string;
  /** What the rules must say of it. */
  inLfs: boolean;
  /** What they say so far. */
  verdict: boolean;
}

/** Each kind of group, with how many rules one must save. Where a whole folder is taken, the narrower kinds get another turn. */
const PASSES = [
  [extensionPattern, 4],
  [namePattern, 4],
  [anyPattern, 50],
  [extensionPattern, 4],
  [namePattern, 4],
] as const;

/** With its escapes, a longer folder could make a line that Git ignores. */
const MAX_FOLDER_LENGTH = 300;

/** Finds groups that leave few files in need of a rule of their own, and updates each file's `verdict`. */
export async function findGroups(files: GroupedFile[]): Promise<Group[]> {
  const groups: Group[] = [];
  for (const [patternOf, cost] of PASSES) {
    const patternOfFile = ({ path }: GroupedFile) => patternOf(splitPath(path)[1]);
    const wrong = await groupInTurns(
      files.filter(({ inLfs, verdict }) => inLfs !== verdict),
      patternOfFile,
    );
    const roots = new Map<string | undefined, Folder>();
    for (const [pattern, { length }] of wrong)
      if (pattern && length > cost) roots.set(pattern, new Folder(""));
    if (roots.size === 0) continue;
    await eachInTurns(files, (file) => roots.get(patternOfFile(file))?.add(file));
    await eachInTurns(roots, ([pattern, root]) => {
      root.weigh(cost);
      root.choose(undefined, (folder, inLfs) => groups.push({ folder, pattern: pattern as string, inLfs }));
    });
  }
  return groups;
}

/** What a group above says of a folder's files, if there is one. */
type Inherited = boolean | undefined;
const CHOICES = [undefined, true, false];

/** A folder's files of one pattern. The fewest rules for them are found from the leaves up. */
class Folder {
  private readonly folders = new Map<string, Folder>();
  private readonly files: GroupedFile[] = [];
  /** For each case: how many rules all below here takes at best, and what then holds for this folder. */
  private readonly best = new Map<Inherited, { rules: number; choice: Inherited }>();

  constructor(private readonly path: string) {}

  add(file: GroupedFile): void {
    const above = foldersAbove(file.path).filter(({ length }) => length <= MAX_FOLDER_LENGTH);
    const inner = (parent: Folder, path: string) => getOrInsert(parent.folders, path, () => new Folder(path));
    above.reduce(inner, this).files.push(file);
  }

  /** A group counts as `cost` rules. On a tie the narrower group wins. */
  weigh(cost: number): void {
    for (const folder of this.folders.values()) folder.weigh(cost);
    const options = CHOICES.map((choice) => {
      let rules = this.files.filter(({ inLfs, verdict }) => inLfs !== (choice ?? verdict)).length;
      for (const folder of this.folders.values()) rules += folder.best.get(choice)?.rules ?? 0;
      return { rules, choice };
    });
    const groups = options.slice(1).map(({ rules, choice }) => ({ rules: rules + cost, choice }));
    for (const unchanged of options)
      this.best.set(
        unchanged.choice,
        groups.reduce((best, group) => (group.rules < best.rules ? group : best), unchanged),
      );
  }

  choose(inherited: Inherited, addGroup: (folder: string, inLfs: boolean) => void): void {
    const choice = this.best.get(inherited)?.choice;
    if (choice !== undefined && choice !== inherited) addGroup(this.path, choice);
    for (const file of this.files) file.verdict = choice ?? file.verdict;
    for (const folder of this.folders.values()) folder.choose(choice, addGroup);
  }
}
