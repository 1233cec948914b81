import type { ProjectClient } from "../../../src/client/browser.ts";
import { findMarks } from "../../../src/knowledge/pages/marks.ts";
import { LinkResolver } from "../../../src/knowledge/pages/names.ts";
import { splitPath } from "../../../src/model/paths.ts";
import { literalPattern } from "../../../src/model/patterns.ts";

const MAX_NAMES_CHARACTERS = 800;
const MAX_TARGETS = 2000;
const INSIDE = "https://project.invalid";

interface Inside {
  path: string;
  hash: string;
  /** What to look up if Obsidian may have shortened the address to the end of a file's path. */
  target?: string;
}

/** Where a Markdown address leads from the page at `from`: into the project, to another site, or nowhere. */
export function follow(address: string, from: string): Inside | { href: string } | undefined {
  const pathOf = ({ pathname }: URL) => decodeURIComponent(pathname).replace(/^\/|\/$/g, "");
  try {
    const url = new URL(address, `${INSIDE}/${from.replace(/[^/]+/g, encodeURIComponent)}`);
    if (url.origin === INSIDE) {
      const written = pathOf(new URL(address, INSIDE));
      const mayBeShort = /\.\w+$/.test(written) && !/^(\.\.)?\//.test(address);
      return { path: pathOf(url), hash: url.hash, target: mayBeShort ? `./${written}` : undefined };
    }
    return ["https:", "http:", "mailto:"].includes(url.protocol) ? { href: url.href } : undefined;
  } catch {
    return undefined;
  }
}

/** The targets to look up for these Markdown addresses. */
export function targetsOf(addresses: string[]): string[] {
  return addresses.flatMap((address) => {
    const place = follow(address, "");
    return (place && "path" in place && place.target) || [];
  });
}

/** The file that an address means: the one that its target names, or else the one at its very path. */
export function fileOf({ path, target }: Inside, resolve?: (target: string) => string | undefined): string {
  return (target && resolve?.(target)) || path;
}

/** The address that leads from the page at `from` to `path`. */
export function relativeAddress(from: string, path: string): string {
  const [folders, steps] = [from.split("/").slice(0, -1), path.split("/")];
  const shared = steps.findIndex((step, index) => step !== folders[index] || index === steps.length - 1);
  const escaped = (step: string) => encodeURIComponent(step).replaceAll("(", "%28").replaceAll(")", "%29");
  return [...folders.slice(shared).fill(".."), ...steps.slice(shared).map(escaped)].join("/");
}

export async function namesFor(
  project: ProjectClient,
  targets: string[],
  at?: number,
): Promise<LinkResolver> {
  return new LinkResolver(await filesNamed(project, targets, at));
}

/** Asks only for files with the names in question, so the reply does not grow with the project. */
export async function filesNamed(project: ProjectClient, targets: string[], at?: number) {
  const batches: string[] = [];
  for (const name of [...new Set(targets.map((target) => splitPath(target)[1]))].slice(0, MAX_TARGETS)) {
    const last = batches.at(-1);
    if (last === undefined || last.length + name.length > MAX_NAMES_CHARACTERS) batches.push(name);
    else batches[batches.length - 1] = `${last}/${name}`;
  }
  const pages = await Promise.all(batches.map((named) => project.list("", { at, recursive: true, named })));
  return pages.flatMap(({ entries }) => entries);
}

/** Outside a knowledge project nothing is derived, so this searches for the page's name and checks each line. */
export async function searchBacklinks(project: ProjectClient, path: string): Promise<{ path: string }[]> {
  const name = splitPath(path)[1].replace(/\.md$/i, "");
  const spellings = [name, name.replaceAll(" ", "%20"), encodeURIComponent(name)].map(literalPattern);
  const pattern = String.raw`(\[\[|\]\()[^\]]*(${spellings.join("|")})`;
  const { matches } = await project.grep({ pattern, ignoreCase: true, limit: 500 });
  const lines = matches.filter((match) => match.path !== path && /\.md$/i.test(match.path));
  if (lines.length === 0) return [];
  const names = await namesFor(project, [path]);
  const linking = lines.filter(({ path: from, text }) => {
    const written = [...text.matchAll(/\]\((?:<([^>]+)|([^)\s]+))/g)].map(([, a, b]) =>
      follow(a ?? b ?? "", from),
    );
    const resolve = (target: string) => names.resolve(target, from);
    return (
      written.some((place) => place && "path" in place && fileOf(place, resolve) === path) ||
      findMarks(text, text).links.some(({ target }) => resolve(target) === path)
    );
  });
  return [...new Set(linking.map((match) => match.path))].map((path) => ({ path }));
}
