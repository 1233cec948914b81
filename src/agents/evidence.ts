import type { Citation } from "../api/ask.ts";
import { pageStartedBy } from "../api/excerpt.ts";
import type { Found } from "../api/search.ts";
import { literalPattern } from "../model/patterns.ts";
import type { Excerpt } from "../model/schemas/excerpt.ts";

/** Text that Cairn itself has read from one page of a file. */
export interface Evidence {
  path: string;
  page?: number;
  text: string;
}

export function evidenceFound(results: Found[]): Evidence[] {
  return results.flatMap(({ path, passages }) => passages.map((passage) => ({ path, ...passage })));
}

export function evidenceRead({ path, page, text }: Excerpt): Evidence[] {
  let current: Evidence = { path, page, text: "" };
  const pages = [current];
  for (const line of text.split("\n")) {
    const started = page === undefined ? undefined : pageStartedBy(line);
    if (started === undefined) current.text += `${line}\n`;
    else {
      current = { path, page: started, text: "" };
      pages.push(current);
    }
  }
  return pages.filter((evidence) => evidence.text.trim());
}

/** Keeps the citations whose quote is in the evidence, gives each its true page, and renumbers the answer's marks. */
export function checkCitations(answer: string, claims: Citation[], evidence: Evidence[]) {
  const citations: Citation[] = [];
  const rejected: Citation[] = [];
  const numbers = claims.map((claim) => {
    const sources = evidence.filter(({ path, text }) => path === claim.path && isQuoted(text, claim.quote));
    const source = sources.find(({ page }) => page === claim.page) ?? sources[0];
    if (source) return citations.push({ ...claim, page: source.page });
    rejected.push(claim);
    return undefined;
  });
  const renumber = (_: string, marks: string) =>
    marks
      .split(",")
      .map((mark) => `[${numbers[Number(mark) - 1] ?? "unverified"}]`)
      .join("");
  return { answer: answer.replace(/\[([1-9]\d?(?:, ?[1-9]\d?)*)\]/g, renumber), citations, rejected };
}

/** Spacing and the shape of quotation marks may differ. A number must be whole: "15 million" does not say "5 million". */
function isQuoted(text: string, quote: string): boolean {
  const wanted = normalized(quote);
  const before = /^\d/.test(wanted) ? "(?<!\\d[.,]?)" : "";
  const after = /\d$/.test(wanted) ? "(?![.,]?\\d)" : "";
  const literal = literalPattern(wanted);
  return /[\p{L}\p{N}]/u.test(wanted) && new RegExp(before + literal + after).test(normalized(text));
}

function normalized(text: string): string {
  return text.normalize("NFC").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").trim();
}
