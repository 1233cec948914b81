import { unescape as percentDecoded } from "node:querystring";

/** What follows `[text](` or `[name]:`, in angle brackets or bare with paired parentheses. */
const ADDRESS =
  /\\.|(?:\]\(|^ {0,3}\[[^\]^\r\n][^\]\r\n]*\]:)[ \t]*(?:<([^<>\r\n]+)>|((?:[^\s()]|\([^\s()]*\))+))/gm;
const OTHER_SITE = /^([a-z][a-z\d+.-]*:|\/\/)/i;

/** The targets of Markdown's own links to pages. Relative ones start with `./`, so they resolve from the page's folder first. */
export function linkedPages(prose: string): string[] {
  return [...prose.matchAll(ADDRESS)]
    .map(([, bracketed, bare]) => bracketed ?? bare ?? "")
    .filter((address) => !OTHER_SITE.test(address))
    .map((address) => percentDecoded(address.split(/[#?]/, 1)[0] ?? ""))
    .filter((path) => /\.md$/i.test(path))
    .map((path) => (/^\.{0,2}\//.test(path) ? path : `./${path}`));
}
