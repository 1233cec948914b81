import { OverBudget } from "../budget.ts";

const MAX_DEPTH = 500;

/** An entry of an object or array, as it is written. */
export interface Member {
  /** What lies between the previous value and this entry, comma included. Absent for the first. */
  separator?: string;
  /** The key as written, up to the value. Empty in an array. */
  label: string;
  value: string;
}

/** One level of an object or array. `open` and `close` are its brackets with the space inside them. */
export interface Outline {
  open: string;
  members: Member[];
  close: string;
}

/** Cuts a valid JSON object or array into its entries, leaving every character as it is. */
export function outlineOf(json: string): Outline {
  const members: Member[] = [];
  let open = json.slice(0, -1);
  let previousEnd = 0;
  let start = 1;
  let valueStart = 1;
  let depth = 0;
  const skipSpace = (from: number, to: number) => to - json.slice(from, to).trimStart().length;
  forEachToken(json, (token, at) => {
    depth += depthChange(token);
    if (depth === 1 && token === ":") valueStart = at + 1;
    if (depth > 1 || (depth === 1 && token !== ",")) return;
    const labelAt = skipSpace(start, at);
    const valueAt = skipSpace(valueStart, at);
    const value = json.slice(valueAt, at).trimEnd();
    if (value === "") return;
    if (members.length === 0) open = json.slice(0, labelAt);
    const separator = members.length > 0 ? json.slice(previousEnd, labelAt) : undefined;
    members.push({ separator, label: json.slice(labelAt, valueAt), value });
    previousEnd = valueAt + value.length;
    start = valueStart = at + 1;
  });
  return { open, members, close: json.slice(previousEnd || -1) };
}

/** The key that a label such as `"name": ` spells. */
export function keyOf(label: string): string {
  const quoted = label.slice(0, label.lastIndexOf('"') + 1);
  return quoted.includes("\\") ? JSON.parse(quoted) : quoted.slice(1, -1);
}

/** Valid JSON without the space between its tokens. */
export function compact(json: string): string {
  let result = "";
  let copied = 0;
  forEachToken(json, (_token, start, end) => {
    result += json.slice(copied, start).trim() + json.slice(start, end);
    copied = end;
  });
  return result + json.slice(copied).trim();
}

/** The keys that an object in valid JSON has twice, which `JSON.parse` would pass over. */
export function repeatedKeys(json: string): string[] {
  const objects: Set<string>[] = [];
  let labelAt = 0;
  const repeated: string[] = [];
  forEachToken(json, (token, at) => {
    if (token === '"') labelAt = at;
    else if (token === "{") objects.push(new Set());
    else if (token === "}") objects.pop();
    else if (token === ":") {
      const key = keyOf(json.slice(labelAt, at));
      if (objects.at(-1)?.has(key)) repeated.push(key);
      objects.at(-1)?.add(key);
    }
  });
  return repeated;
}

/** Throws `OverBudget` for nesting that would be slow to parse and too deep to merge by recursion. */
export function limitDepth(text: string): void {
  let depth = 0;
  forEachToken(text, (token) => {
    depth += depthChange(token);
    if (depth > MAX_DEPTH) throw new OverBudget("The JSON is nested too deeply.");
  });
}

function depthChange(token: string): number {
  if (token === "{" || token === "[") return 1;
  return token === "}" || token === "]" ? -1 : 0;
}

/** Visits the strings and punctuation of valid JSON, each named by its first character. */
function forEachToken(json: string, visit: (token: string, start: number, end: number) => void): void {
  for (let at = 0; at < json.length; at++) {
    const token = json[at] as string;
    const start = at;
    switch (token) {
      case '"':
        for (at++; at < json.length && json[at] !== '"'; at++) if (json[at] === "\\") at++;
        visit(token, start, at + 1);
        break;
      case "{":
      case "}":
      case "[":
      case "]":
      case ":":
      case ",":
        visit(token, start, at + 1);
    }
  }
}
