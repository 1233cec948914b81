import manifest from "../../package.json" with { type: "json" };
import { CairnError, hasCode } from "../model/errors.ts";
import { parseArguments } from "./arguments.ts";
import { type Command, type Output, PROJECT_OPTION } from "./command.ts";
import { COMMANDS } from "./commands/index.ts";
import { helpFor, overview } from "./help.ts";
import { Invocation } from "./invocation.ts";
import { asText, print, report } from "./print.ts";
import { runtime } from "./self.ts";
import { unknownCommand } from "./unknown-command.ts";

const NEEDS_CHECKOUT = /^(status|submit|sync|resolve|download|evict)\b/;

async function main(typed: string[]): Promise<number> {
  const args = commandFirst(typed);
  const asJson = wantsJson(args);
  try {
    const output = await dispatch(args);
    if (output) await print(asJson ? `${JSON.stringify(output.data)}\n` : asText(output.lines));
    await output?.afterwards?.();
    return Number(process.exitCode ?? 0);
  } catch (error) {
    return report(error, asJson);
  }
}

function wantsJson(args: string[]): boolean {
  return args.slice(0, args.includes("--") ? args.indexOf("--") : args.length).includes("--json");
}

async function dispatch(args: string[]): Promise<Output | undefined> {
  const [first = "--help", ...rest] = args;
  if (["--version", "version"].includes(first))
    return { data: { version: manifest.version }, lines: [manifest.version] };
  if (["--help", "-h", "--json", "help"].includes(first))
    return help(rest.filter((word) => word !== "--json"));
  if (process.platform === "win32")
    throw new CairnError("failed", "Cairn does not run on Windows itself.", {
      hint: "Use it inside WSL: run `wsl --install`, then install Cairn there.",
    });
  const command = find(args);
  if (!command) {
    if (rest.includes("--help") || rest.includes("-h")) return help([first]);
    throw unknownCommand(first, COMMANDS, rest[0]?.startsWith("-") ? undefined : rest[0]);
  }
  const parsed = parseArguments(command, args.slice(command.name.split(" ").length));
  if (parsed.options.has("help")) return help(command.name.split(" "));
  const invocation = new Invocation(command.name, parsed);
  try {
    return await command.run(invocation);
  } catch (thrown) {
    if (!invocation.has("project") || hasCode(thrown, "EPIPE")) throw thrown;
    const error = CairnError.from(thrown).toJSON();
    const hint = error.hint.replace(/(?<=`cairn )[^`]+(?=`)/g, (line) => pasteable(line, invocation));
    throw new CairnError(error.code, error.detail, { ...error, hint });
  }
}

/** A hint is written for a checkout. Elsewhere its command needs the project's name too. */
function pasteable(line: string, invocation: Invocation): string {
  const takesProject = find(line.split(" "))?.options?.project === PROJECT_OPTION.project;
  if (!takesProject || NEEDS_CHECKOUT.test(line) || line.includes("--project")) return line;
  return line.replace(/ -- |$/, (end) => invocation.projectFlag() + end);
}

/** Moves `--json` and `--project` from before or between a command's words to the start of its options. */
function commandFirst(args: string[]): string[] {
  const rest = [...args];
  const takeOptions = () => {
    const taken = [];
    while (/^--(json$|project(=|$))/.test(rest[0] ?? ""))
      taken.push(...rest.splice(0, rest[0] === "--project" ? 2 : 1));
    return taken;
  };
  const before = takeOptions();
  const words = rest.splice(0, 1);
  const between = takeOptions();
  if (COMMANDS.some(({ name }) => name === `${words[0]} ${rest[0]}`)) words.push(...rest.splice(0, 1));
  // Any earlier, `token create --project` would take operands too. Any later, they could become an option's value.
  const end = rest.findIndex((word) => word.startsWith("-"));
  rest.splice(end < 0 ? rest.length : end, 0, ...before, ...between);
  return [...words, ...rest];
}

function find([first, second]: string[]): Command | undefined {
  return (
    COMMANDS.find(({ name }) => name === `${first} ${second}`) ?? COMMANDS.find(({ name }) => name === first)
  );
}

function family(word: string | undefined): Command[] {
  return COMMANDS.filter(({ name }) => name.split(" ")[0] === word);
}

function help(words: string[]): Output {
  const exact = words.length > 1 ? find(words) : undefined;
  const commands = exact ? [exact] : family(words[0]);
  if (words[0] !== undefined && commands.length === 0) throw unknownCommand(words[0], COMMANDS);
  const lines =
    commands.length > 0 ? commands.flatMap((command) => [...helpFor(command), ""]).slice(0, -1) : overview();
  return { data: { help: lines.join("\n") }, lines };
}

// With nothing left to wait for, the process would end as if the command had succeeded.
process.once("beforeExit", () => {
  const error = new CairnError("failed", "The command stopped before it had finished.", {
    hint: `Run it again.${runtime() === "bun" ? " If that does not help, set CAIRN_RUNTIME=node." : ""}`,
  });
  void report(error, wantsJson(process.argv.slice(2))).then((code) => process.exit(code));
});
void main(process.argv.slice(2)).then((code) => process.exit(code));
