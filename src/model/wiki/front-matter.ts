import * as yaml from "js-yaml";
import type { Flaw } from "./marks.ts";

export interface FrontMatter {
  /** Empty when it is missing, as is `description`. */
  title: string;
  description: string;
  aliases: string[];
  /** The offset of the text after the closing `---`. */
  bodyStart: number;
  flaws: Flaw[];
}

/** Every value is text, so a title such as 1.10 stays as it was typed. A template's {{date}} is a map with a map as key. */
const SCHEMA = yaml.FAILSAFE_SCHEMA.withTags(yaml.realMapTag);
const OPENING = /^\ufeff?---[ \t]*(\r\n?|\n)/;
const CLOSING = /^(---|\.\.\.)[ \t]*(\r\n?|\n|$)/m;
const REQUIRED = ["title", "description"] as const;
const MAX_FIELD_CHARACTERS = 1000;

export function readFrontMatter(text: string): FrontMatter {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined)
    return unreadable(1, "a page starts with a title and a description between two lines of ---");
  const closing = CLOSING.exec(text.slice(start));
  if (!closing) return unreadable(1, "the front matter has no closing ---");
  const source = text.slice(start, start + closing.index);
  const bodyStart = start + closing.index + closing[0].length;
  try {
    const [fields] = yaml.loadAll(source, { schema: SCHEMA });
    return { ...fromFields(fields instanceof Map ? fields : new Map(), source), bodyStart };
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const detail = `the front matter is not YAML (${error.reason}); put a value that has ": " in quotes`;
    return { ...unreadable((error.mark?.line ?? 0) + 2, detail), bodyStart };
  }
}

function fromFields(given: Map<unknown, unknown>, source: string): Omit<FrontMatter, "bodyStart"> {
  const fields = new Map([...given].map(([key, value]) => [oneLine(key).toLowerCase(), value]));
  const found = { title: oneLine(fields.get("title")), description: oneLine(fields.get("description")) };
  const flaws = REQUIRED.flatMap((rule) => {
    if (found[rule] && found[rule].length <= MAX_FIELD_CHARACTERS) return [];
    const index = source.split(/\r\n?|\n/).findIndex((line) => line.toLowerCase().startsWith(`${rule}:`));
    const detail = `the front matter needs a ${rule}, as text of 1 to ${MAX_FIELD_CHARACTERS} characters`;
    return [{ line: index + 2, rule, detail }];
  });
  const named = fields.get("aliases") ?? fields.get("alias");
  // A YAML anchor can repeat one long value any number of times.
  const aliases = new Set<unknown>(Array.isArray(named) ? named : oneLine(named).split(","));
  return { ...found, aliases: [...aliases].map(oneLine).filter(Boolean), flaws };
}

export function oneLine(value: unknown): string {
  return typeof value === "string" ? value.replace(/[\s\p{Cc}]+/gu, " ").trim() : "";
}

function unreadable(line: number, detail: string): FrontMatter {
  const flaws = [{ line, rule: "front-matter", detail }];
  return { title: "", description: "", aliases: [], bodyStart: 0, flaws };
}
