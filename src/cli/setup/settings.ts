import { isDeepStrictEqual } from "node:util";
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";

/** Returns the new text, with all else as it was, or throws why the text cannot be edited. */
export type Edit = (text: string) => string;

export const OWN_HOOK = /cairn'? hook (start|stop|end)\b/;
const OWN_TABLE = /^\[mcp_servers\.cairn\]\r?\ncommand = .*\r?\nargs = .*\r?\n?/m;

export function setJson(text: string, path: JSONPath, value: unknown): string {
  const body = text.replace(/^\ufeff/, "");
  if (isDeepStrictEqual(jsonAt(body, path), value)) return text;
  const indent = /^[ \t]+(?=")/m.exec(body)?.[0] ?? "  ";
  const formattingOptions = {
    insertSpaces: indent[0] === " ",
    tabSize: indent.length,
    insertFinalNewline: true,
  };
  return (
    text.slice(0, text.length - body.length) +
    applyEdits(body, modify(body, path, value, { formattingOptions }))
  );
}

/** Puts `hook` in place of the one that an earlier setup wrote, or after the user's own. */
export function setHook(text: string, event: string, hook: object): string {
  const entries = listAt(text, ["hooks", event]);
  const isOwn = (entry: unknown) => OWN_HOOK.test(JSON.stringify(entry));
  const index = entries.findIndex(isOwn);
  const own = entries[index] as { hooks?: unknown } | undefined;
  // The user may have added hooks to our group.
  if (Array.isArray(own?.hooks) && "hooks" in hook && Array.isArray(hook.hooks))
    return setJson(text, ["hooks", event, index, "hooks", own.hooks.findIndex(isOwn)], hook.hooks[0]);
  return setJson(text, ["hooks", event, index], hook);
}

/** Adds the items that a list lacks, and removes the others that match `own`. */
export function setItems(text: string, path: string[], items: string[], own: RegExp): string {
  const present = listAt(text, path);
  const stale = [...present.keys()].filter(
    (at) => own.test(`${present[at]}`) && !items.includes(`${present[at]}`),
  );
  const kept = stale.reduceRight((edited, at) => setJson(edited, [...path, at], undefined), text);
  const missing = items.filter((item) => !present.includes(item));
  return missing.reduce((edited, item) => setJson(edited, [...path, -1], item), kept);
}

/** Of `options`, those that the user has set stay as they are. */
export function setTomlServer(text: string, program: object, options: object = {}): string {
  const current = (parseToml(text).mcp_servers as Record<string, object> | undefined)?.cairn;
  const unset = Object.entries(options).filter(([name]) => !(current && name in current));
  const server = { ...program, ...Object.fromEntries(unset) };
  if (isDeepStrictEqual({ ...current }, { ...current, ...server })) return text;
  const table = `${toToml({ mcp_servers: { cairn: server } }).trim()}\n`;
  if (current && !OWN_TABLE.test(text)) throw new Error("it has another MCP server named cairn");
  const edited = current ? text.replace(OWN_TABLE, () => table) : `${text}${text && "\n"}${table}`;
  parseToml(edited);
  return edited;
}

/** Adds the lines that are missing. */
export function withLines(text: string, lines: string[]): string {
  const missing = lines.filter((line) => !text.split(/\r?\n/).includes(line));
  return missing.length === 0 ? text : `${text.replace(/[^\n]$/, "$&\n")}${missing.join("\n")}\n`;
}

function listAt(text: string, path: string[]): unknown[] {
  const list = jsonAt(text.replace(/^\ufeff/, ""), path) ?? [];
  if (Array.isArray(list)) return list;
  throw new Error(`${path.join(".")} is not a list`);
}

function jsonAt(text: string, path: JSONPath): unknown {
  const errors: ParseError[] = [];
  let value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw new Error(`it is not valid JSON (${printParseErrorCode(errors[0].error)}, line ${line})`);
  }
  for (const [depth, key] of path.entries()) {
    if (value === undefined) break;
    if (!value || typeof value !== "object" || Array.isArray(value) !== (typeof key === "number"))
      throw new Error(`${path.slice(0, depth).join(".") || "its content"} is not an object`);
    value = value[key];
  }
  // Copied, because the parser's objects have no prototype and so equal no others.
  return structuredClone(value);
}
