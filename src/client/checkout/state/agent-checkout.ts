// An agent's sandbox lets some of Cairn's commands out. They obey what `.git` holds, so they may use only a `.git`
// that the sandbox keeps read-only: the one at the root of the agent's checkout, which CAIRN_CHECKOUT names.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { CairnError } from "../../../model/errors.ts";
import { CONFLICTS_FOLDER, foldName, KNOWLEDGE_FOLDER, PARSED_FOLDER } from "../../../model/paths.ts";
import { unlessMissing } from "../../../system/files.ts";

/** In a checkout that `cairn setup` has connected to an agent. */
export const AGENTS_FOLDER = ".git/agents";

/** For an agent's knowledge this avoids the link, which a sandboxed command could swap at any moment. */
export function gitFolderOf(root: string): string {
  const own = process.env.CAIRN_CHECKOUT;
  return own && dirname(root) === join(own, KNOWLEDGE_FOLDER) ? inside(own, basename(root)) : `${root}/.git`;
}

/** Refuses any checkout but the agent's own and the knowledge whose `.git` lies in that one's. */
export function requireAgentsCheckout(root: string): void {
  const own = process.env.CAIRN_CHECKOUT;
  if (!own || root === own) return;
  const folder = gitFolderOf(root);
  if (folder === inside(own, basename(root)) && unlessMissing(() => realpathSync(`${root}/.git`)) === folder)
    return;
  throw new CairnError(
    "forbidden",
    `This command serves the checkout in ${own}, and not the one in ${root}.`,
    {
      hint: "Run it in its own checkout. To use this folder, the user has to run `cairn setup` again, if they made it.",
    },
  );
}

/** Cairn writes these names without a look at what is in the way, so a link among them would lead it elsewhere. */
export function removeAgentsLinks(root: string): void {
  if (!process.env.CAIRN_CHECKOUT) return;
  const visit = (folder: string, names?: string[]) => {
    for (const entry of unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (names && !names.includes(foldName(entry.name))) continue;
      if (entry.isSymbolicLink()) rmSync(join(folder, entry.name), { force: true });
      else if (entry.isDirectory()) visit(join(folder, entry.name));
    }
  };
  visit(root, [PARSED_FOLDER, CONFLICTS_FOLDER, ".rgignore"]);
}

/** Where an agent is set up, moves a knowledge checkout's `.git` into the outer one, and leaves a link. */
export function protectKnowledge(root: string, name: string): void {
  const [link, target] = [join(root, KNOWLEDGE_FOLDER, name, ".git"), inside(root, name)];
  if (!existsSync(join(root, AGENTS_FOLDER)) || lstatSync(link).isSymbolicLink()) return;
  // It is left from a folder that was removed.
  rmSync(target, { recursive: true, force: true });
  mkdirSync(dirname(target), { recursive: true });
  renameSync(link, target);
  symlinkSync(relative(dirname(link), target), link);
}

function inside(root: string, knowledge: string): string {
  return join(root, ".git/knowledge", knowledge);
}
