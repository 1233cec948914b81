import { parseArgs } from "node:util";

type Defaults = Record<string, number | string | string[] | undefined>;

/**
 * Reads `--name VALUE` for each default. A list offers its items, to be picked with commas, a string
 * takes any text, and anything else is a positive number.
 */
export function readOptions<T extends Defaults>(defaults: T): T {
  const options = Object.fromEntries(
    Object.keys(defaults).map((name) => [name, { type: "string" as const }]),
  );
  try {
    const given = Object.entries(parseArgs({ options }).values);
    const read = given.map(([name, text]) => [name, readValue(name, String(text), defaults[name])]);
    return { ...defaults, ...Object.fromEntries(read) };
  } catch (error) {
    const usage = Object.entries(defaults).map(([name, value]) => `  --${name} ${value ?? "N"}`);
    console.error([(error as Error).message, "The options, with their defaults:", ...usage].join("\n"));
    process.exit(2);
  }
}

function readValue(name: string, text: string, offered: Defaults[string]): number | string | string[] {
  if (typeof offered === "string") return text;
  if (!Array.isArray(offered)) {
    if (Number(text) > 0) return Number(text);
    throw new Error(`--${name} takes a positive number.`);
  }
  const picked = text.split(",").filter(Boolean);
  const unknown = picked.find((item) => !offered.includes(item));
  if (unknown) throw new Error(`--${name} offers no "${unknown}".`);
  return picked;
}
