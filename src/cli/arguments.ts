import { parseArgs } from "node:util";
import { type Command, GLOBAL_OPTIONS } from "./command.ts";
import { type Arguments, usageError } from "./invocation.ts";
import { isTypoOf } from "./unknown-command.ts";

export function parseArguments(command: Command, args: string[]): Arguments {
  const known = { ...command.options, ...GLOBAL_OPTIONS };
  const types = Object.entries(known).map(([name, { value, short }]) => [
    name,
    { type: value ? "string" : "boolean", ...(short && { short }) },
  ]);
  // Strict parsing would refuse a message that starts with a dash.
  const { tokens } = parseArgs({ args, options: Object.fromEntries(types), strict: false, tokens: true });
  const parsed: Arguments = { operands: [], options: new Map() };
  let collecting = parsed.operands;
  for (const token of tokens) {
    if (token.kind === "positional") collecting.push(token.value);
    else collecting = parsed.operands;
    if (token.kind !== "option") continue;
    const option = Object.hasOwn(known, token.name) ? known[token.name] : undefined;
    if (!option) throw unknownOption(command, token.rawName, Object.keys(known));
    if ((option.value === undefined) !== (token.value === undefined)) {
      throw usageError(command.name, `${token.rawName} takes ${option.value ?? "no value"}.`);
    }
    const values = [...(parsed.options.get(token.name) ?? []), token.value ?? ""];
    parsed.options.set(token.name, values);
    if (option.many) collecting = values;
  }
  if (!parsed.options.has("help")) checkOperandCount(command, parsed.operands.length);
  return parsed;
}

function unknownOption(command: Command, typed: string, known: string[]) {
  const meant = known
    .map((name) => `--${name}`)
    .filter((name) => typed.startsWith("--") && (name.startsWith(typed) || isTypoOf(name, typed)));
  const words = [`There is no option ${typed}.`];
  if (meant.length > 0) words.push(`Did you mean ${meant.join(" or ")}?`);
  else if (command.operands) words.push("Put -- before a name that starts with a dash.");
  return usageError(command.name, words.join(" "));
}

function checkOperandCount(command: Command, count: number): void {
  const words = command.operands?.split(" ") ?? [];
  const least = words.filter((word) => !word.startsWith("[")).length;
  const most = command.operands?.includes("…") ? Number.POSITIVE_INFINITY : words.length;
  if (count < least || count > most)
    throw usageError(command.name, `Usage: cairn ${command.name} ${command.operands ?? ""}`.trimEnd());
}
