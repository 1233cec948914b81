import { findMarks } from "../../../src/knowledge/pages/marks.ts";
import { LinkResolver } from "../../../src/knowledge/pages/names.ts";
import { withoutCode } from "../../../src/knowledge/pages/prose.ts";
import { splitPath } from "../../../src/model/paths.ts";
import { follow, relativeAddress } from "../markdown/links.ts";

/** The path in an address after `](` or `[name]:`, without its heading. */
const ADDRESS =
  /(?:\]\(|^ {0,3}\[[^\]^\n][^\]\n]*\]:)[ \t]*(?:<([^<>#?\n]+)|((?:[^\s()#?]|\([^\s()]*\))+))/dgm;

/** The part of a link that names a file. */
interface Written {
  start: number;
  end: number;
  /** As `LinkResolver` takes it. */
  target: string;
  isWiki: boolean;
}

export function linksIn(text: string): Written[] {
  const prose = withoutCode(text);
  const wiki = findMarks(text, prose).links.flatMap(({ target, start }) => {
    const at = text.indexOf(target, start);
    return target ? { start: at, end: at + target.length, target, isWiki: true } : [];
  });
  const plain = [...prose.matchAll(ADDRESS)].flatMap(({ indices }) => {
    const [start, end] = indices?.[1] ?? indices?.[2] ?? [0, 0];
    const address = text.slice(start, end);
    if (!("path" in (follow(address, "") ?? {}))) return [];
    const target = decodeURIComponent(/^\.{0,2}\//.test(address) ? address : `./${address}`);
    return { start, end, target, isWiki: false };
  });
  return [...wiki, ...plain].sort((a, b) => a.start - b.start);
}

/** The text of `page`, with each link leading to the same file as before a move. `files` are those that it may name. */
export function relinked(text: string, page: string, files: string[], newNames: Map<string, string>): string {
  const moved = (path: string) => newNames.get(path) ?? path;
  const before = new LinkResolver(files.map((path) => ({ path })));
  const after = new LinkResolver(files.map((path) => ({ path: moved(path) })));
  let result = text;
  for (const { start, end, target, isWiki } of linksIn(text).reverse()) {
    const meant = before.resolve(target, page);
    if (!meant || after.resolve(target, moved(page)) === moved(meant)) continue;
    const path = /\.md$/i.test(target) ? moved(meant) : moved(meant).replace(/\.md$/i, "");
    // A bare name may mean several files, so it is kept only for one that lies beside the page.
    const [folder, name] = splitPath(path);
    const wiki = folder === splitPath(moved(page))[0] && !target.includes("/") ? name : path;
    result =
      result.slice(0, start) +
      (isWiki ? wiki : relativeAddress(moved(page), moved(meant))) +
      result.slice(end);
  }
  return result;
}
