import pLimit from "p-limit";
import type { ProjectClient } from "../../../src/client/browser.ts";
import { splitPath } from "../../../src/model/paths.ts";
import { literalPattern } from "../../../src/model/patterns.ts";
import { utf8Text } from "../../editor/file-text.ts";
import { kindOf } from "../kinds.ts";
import { filesNamed } from "../markdown/links.ts";
import { linksIn, relinked } from "./relink.ts";

const MAX_PAGES = 1000;

interface Move {
  from: string;
  to: string;
  /** The files that moved, by their old names. */
  paths: string[];
  /** The seq before the move, and the move's own. */
  base: number;
  seq: number;
}

/** Rewrites the links that a move has broken, as a change of its own. Returns how many pages it mended. */
export async function mendLinks(
  project: ProjectClient,
  { from, to, paths, base, seq }: Move,
): Promise<number> {
  const name = splitPath(from)[1].replace(/\.md$/i, "");
  const pattern = [name, name.replaceAll(" ", "%20"), encodeURIComponent(name)].map(literalPattern).join("|");
  const { matches } = await project.grep({ pattern: `\\[.*(${pattern})`, ignoreCase: true, limit: 10_000 });
  const newNames = new Map(paths.map((path) => [path, to + path.slice(from.length)]));
  const oldNames = new Map([...newNames].map(([before, after]) => [after, before]));
  const pages = [...new Set([...matches.map(({ path }) => path), ...oldNames.keys()])];
  const mended = await pLimit(4).map(
    pages.filter((path) => kindOf(path) === "markdown").slice(0, MAX_PAGES),
    async (path) => {
      const text = utf8Text((await project.read(path, { at: seq })).bytes) ?? "";
      const files = await filesNamed(
        project,
        linksIn(text).map(({ target }) => target),
        base,
      );
      const after = relinked(
        text,
        oldNames.get(path) ?? path,
        files.map((file) => file.path),
        newNames,
      );
      return after === text ? [] : [{ path, text: after }];
    },
  );
  const files = mended.flat();
  if (files.length > 0) await project.commit({ message: `Mend links to ${to}`, base: seq, files });
  return files.length;
}
