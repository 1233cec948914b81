import { Unreadable } from "../driver.ts";
import { type Format, formatOf } from "../formats.ts";
import { allSides, mapSides, type Sides } from "../sides.ts";
import type { Span, TextDriver } from "../text/span.ts";

/** Each is loaded when it is first needed, with its parser. */
const DRIVERS: Record<Format, () => Promise<TextDriver>> = {
  prose: async () => (await import("./markdown.ts")).markdown,
  table: async () => (await import("./csv.ts")).csv,
  json: async () => (await import("./json.ts")).json,
  jsonl: async () => (await import("./json.ts")).jsonLines,
  notebook: async () => (await import("./notebook.ts")).notebook,
  yaml: async () => (await import("./yaml.ts")).yaml,
  toml: async () => (await import("./toml.ts")).toml,
  log: async () => (await import("./code.ts")).log,
  code: async () => (await import("./code.ts")).code,
};

const MAX_LINES = 1_000_000;
const LOOKS_LIKE_JSON = /^\s*(\/[/*]|[[{])/;

export function driverFor(format: Format): Promise<TextDriver> {
  return DRIVERS[format]();
}

type Read = { driver: TextDriver; roots: Sides<Span>; isByLine: boolean } | { broken: string };

/** Reads three versions with one driver. A file that never parsed is read by line; one that a writer broke is not merged. */
export async function readAll(path: string, texts: Sides<string>, { checks = true } = {}): Promise<Read> {
  const named = formatOf(path);
  const mayBeJson =
    ["code", "prose"].includes(named) && allSides(texts).every((text) => LOOKS_LIKE_JSON.test(text));
  const fallback = named === "jsonl" ? "log" : "code";
  const tryToRead = (driver: TextDriver, text: string) => {
    try {
      if (checks) driver.check?.(text);
      return driver.read(text, path);
    } catch (error) {
      if (error instanceof Unreadable) return error;
      throw error;
    }
  };
  for (const format of [...(mayBeJson ? ["json" as const] : []), named, fallback] as Format[]) {
    const driver = await driverFor(format);
    const base = tryToRead(driver, texts.base);
    if (base instanceof Unreadable) continue;
    const roots = mapSides(texts, (text) => (text === texts.base ? base : tryToRead(driver, text)));
    const [writer, error] = roots.mine instanceof Unreadable ? ["your", roots.mine] : ["their", roots.theirs];
    if (!(error instanceof Unreadable))
      return { driver, roots: roots as Sides<Span>, isByLine: format === "code" || format === "log" };
    if (format === named && texts.base !== "")
      return {
        broken: `Both changed it, and ${writer} version is not valid ${driver.name}: ${error.message}`,
      };
  }
  return { broken: "Both changed it, and it cannot be read." };
}

/** Each line may become a node in each version, so this bounds the memory of a merge or a diff. */
export function hasTooManyLines(text: string): boolean {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0 && lines <= MAX_LINES; at = text.indexOf("\n", at + 1)) lines++;
  return lines > MAX_LINES;
}
