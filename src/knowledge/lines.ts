import type { PageEntry, StaleCitation } from "../api/wiki.ts";
import { clipped } from "../model/describe.ts";
import { formatStale } from "./pages/marks.ts";

const MAX_DESCRIPTION_SHOWN = 200;

export function indexLine({ path, title, description, aliases }: PageEntry): string {
  const also = aliases.length > 0 ? ` (also: ${aliases.join(", ")})` : "";
  return `- [[${path}|${title}]]: ${clipped(description, MAX_DESCRIPTION_SHOWN)}${also}`;
}

export function citationLine(stale: StaleCitation): string {
  return `- ${formatStale(stale)}`;
}
