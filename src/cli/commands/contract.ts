import { DEFAULT_CONTRACT } from "../../model/contract.ts";
import { BUILT_IN_NAMES } from "../../model/protected-files.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { type Command, type Output, PROJECT_OPTION } from "../command.ts";
import { columns } from "../format.ts";

const KEYS = [...Object.keys(DEFAULT_CONTRACT), "review", "maxPageBytes"];
const UNITS: Record<string, number> = {
  kb: 1e3,
  mb: 1e6,
  gb: 1e9,
  tb: 1e12,
  kib: 2 ** 10,
  mib: 2 ** 20,
  gib: 2 ** 30,
  tib: 2 ** 40,
};

export const contractCommands: Command[] = [
  {
    name: "contract",
    summary: "Show the rules that every change must meet",
    options: PROJECT_OPTION,
    examples: ["cairn contract"],
    run: async (invocation) => show(await invocation.project().contract()),
  },
  {
    name: "contract set",
    summary: "Change the rules that every change must meet",
    operands: "KEY=VALUE…",
    options: PROJECT_OPTION,
    examples: [
      "cairn contract set maxFileBytes=500MB replay=never",
      "cairn contract set 'protected=legal,!legal/drafts'",
      "cairn contract set review=reports",
      "cairn contract set unprotect=envrc",
    ],
    details: `Only owners may. Sizes take kB, MB, GB, KiB, MiB and GiB; archiveDays takes \`forever\`; a list replaces the one before. An agent's change to a path in \`review\` waits as a proposal. \`protected\` adds to a built-in list, whose parts \`unprotect\` switches off: ${BUILT_IN_NAMES.join(", ")}.`,
    async run(invocation) {
      const settings = invocation.operands.map((operand) => {
        const [, key, value] = /^(\w+)=(.*)$/s.exec(operand) ?? [];
        if (key === undefined || value === undefined) throw invocation.misuse(`${operand} is not KEY=VALUE.`);
        if (!KEYS.includes(key))
          throw invocation.misuse(`The contract has no key ${key}. Its keys are ${KEYS.join(", ")}.`);
        const parsed = parseValue(key, value);
        if (key.endsWith("Bytes") && typeof parsed === "string")
          throw invocation.misuse(`${key} takes a size, such as 500MB or 2GiB.`);
        return [key, parsed];
      });
      const amendment = Object.fromEntries(settings);
      const { data, lines } = show(await invocation.project().amendContract(amendment));
      if (typeof amendment.archiveDays !== "number") return { data, lines };
      const warning = "Older history is freed after the server's grace period, by default a day.";
      return { data, lines: [...lines, `${warning} Until then, archiveDays=forever keeps it.`] };
    },
  },
];

/** The server checks the value further. */
function parseValue(key: string, text: string): unknown {
  if (key === "protected" || key === "review" || key === "unprotect") return parseList(text);
  if (text === "forever") return null;
  const [, amount, unit = ""] = /^([\d.]+) ?([a-z]+)$/.exec(text.toLowerCase()) ?? [];
  if (key.endsWith("Bytes") && UNITS[unit]) return Math.round(Number(amount) * UNITS[unit]);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** A JSON list, or items between commas. A comma inside braces belongs to its glob. */
function parseList(text: string): unknown {
  // A JSON list with a typo must not be taken for a glob, so the server gets it as text and refuses it.
  if (/^\s*\[\s*["'\]]/.test(text)) return parseValue("", text);
  return text.split(/,(?![^{]*\})/).flatMap((item) => item.trim() || []);
}

function show(contract: Contract): Output {
  const builtIn = BUILT_IN_NAMES.filter((name) => !contract.unprotect?.includes(name));
  const rows = Object.entries({ ...contract, "(built-in protection)": builtIn.join(", ") }).flatMap(
    ([key, value]) =>
      Array.isArray(value) && value.length > 0
        ? value.map((item, index) => [index === 0 ? key : "", item])
        : [[key, String(value ?? "forever")]],
  );
  return { data: contract, lines: columns(rows) };
}
