import * as yaml from "js-yaml";
import { CLOSING, OPENING } from "./front-matter-fences.ts";
import type { PageProblem } from "./marks.ts";

export interface FrontMatter {
  /** Empty when it is missing, as is `description`. */
  title: string;
  description: string;
  aliases: string[];
  /** The offset of the text after the closing `---`. */
  bodyStart: number;
  problems: PageProblem[];
}

/** Every value is text, so the title 1.10 stays as typed. Real maps let a template's {{date}} parse, whose key is a map. */
const SCHEMA = yaml.FAILSAFE_SCHEMA.withTags(yaml.realMapTag);
/** YAML would read "Meeting #3" as "Meeting". So only a `#` with a space after it starts a comment. */
const CUT_AT_HASH = /^((?:title|description):[ \t]+)([^\s"'|>[{#&*!](?:(?! # ).){0,1000}? #\S.*)/gim;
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
    const quoted = source.replace(CUT_AT_HASH, (_, key, value) => key + JSON.stringify(value));
    const [fields] = yaml.loadAll(quoted, { schema: SCHEMA });
    return { ...fromFields(fields instanceof Map ? fields : new Map(), source), bodyStart };
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const advice = /duplicate|tab /.test(error.reason)
      ? ""
      : '; quote a value that has ": " or starts with a sign';
    const detail = `the front matter is not YAML (${error.reason})${advice}`;
    return { ...unreadable((error.mark?.line ?? 0) + 2, detail), bodyStart };
  }
}

/** Obsidian also takes front matter that is one JSON object. This rewrites it as YAML, a line for each field. */
export function jsonAsYaml(front: string): string {
  const [, opening, json] = /^(\ufeff?--- *\n)\s*(\{.*\n)--- *\n?$/s.exec(front) ?? [];
  let fields: [string, unknown][];
  try {
    fields = Object.entries(JSON.parse(json ?? ""));
  } catch {
    return front;
  }
  return `${opening}${fields.map(([key, value]) => yaml.dump({ [key]: value })).join("")}---\n`;
}

function fromFields(given: Map<unknown, unknown>, source: string): Omit<FrontMatter, "bodyStart"> {
  const fields = new Map([...given].map(([key, value]) => [oneLine(key).toLowerCase(), value]));
  const found = { title: oneLine(fields.get("title")), description: oneLine(fields.get("description")) };
  const problems = REQUIRED.flatMap((rule) => {
    if (found[rule] && found[rule].length <= MAX_FIELD_CHARACTERS) return [];
    const index = source.split(/\r\n?|\n/).findIndex((line) => line.toLowerCase().startsWith(`${rule}:`));
    const detail = `the front matter needs a ${rule}, as text of 1 to ${MAX_FIELD_CHARACTERS} characters`;
    return [{ line: index + 2, rule, detail }];
  });
  const named = fields.get("aliases") ?? fields.get("alias");
  // A YAML anchor can repeat one long value any number of times.
  const aliases = new Set<unknown>(Array.isArray(named) ? named : oneLine(named).split(","));
  return { ...found, aliases: [...aliases].map(oneLine).filter(Boolean), problems };
}

export function oneLine(value: unknown): string {
  return typeof value === "string" ? value.replace(/[\s\p{Cc}]+/gu, " ").trim() : "";
}

function unreadable(line: number, detail: string): FrontMatter {
  const problems = [{ line, rule: "front-matter", detail }];
  return { title: "", description: "", aliases: [], bodyStart: 0, problems };
}
