import { extensionOf } from "../../model/content.ts";
import type { Budget } from "../budget.ts";
import { type Flaw, unreadable } from "./flaw.ts";
import { limitDepth, repeatedKeys } from "./json-outline.ts";
import { checkTable, isTable } from "./table.ts";
import { decode } from "./text.ts";

export type Check = (bytes: Buffer, budget: Budget) => Flaw | undefined | Promise<Flaw | undefined>;

const CHECKS = new Map<string, Check>([
  ["json", checkJson],
  ["jsonl", checkJsonLines],
  ["yaml", checkYamlLazily],
  ["yml", checkYamlLazily],
]);

/** The check for a file's format, if it has one that a merge could break. */
export function checkFor(path: string): Check | undefined {
  return isTable(path) ? (bytes, budget) => checkTable(path, bytes, budget) : CHECKS.get(extensionOf(path));
}

export function checkJson(bytes: Buffer, budget: Budget): Flaw | undefined {
  budget.spend(bytes.length);
  return jsonFlaw(decode(bytes));
}

function checkJsonLines(bytes: Buffer, budget: Budget): Flaw | undefined {
  budget.spend(bytes.length * 2);
  for (const [line] of decode(bytes).matchAll(/[^\r\n]+/g)) {
    const flaw = line.trim() && jsonFlaw(line);
    if (flaw) return flaw;
  }
  return undefined;
}

function jsonFlaw(text: string): Flaw | undefined {
  limitDepth(text);
  try {
    JSON.parse(text);
  } catch {
    return unreadable("JSON");
  }
  const keys = repeatedKeys(text);
  const key = keys.at(-1)?.slice(0, 200);
  return key === undefined
    ? undefined
    : { would: `have the key ${JSON.stringify(key)} twice`, severity: keys.length };
}

async function checkYamlLazily(bytes: Buffer, budget: Budget): Promise<Flaw | undefined> {
  budget.spend(bytes.length * 8);
  const { checkYaml } = await import("./yaml.ts");
  return checkYaml(decode(bytes));
}
