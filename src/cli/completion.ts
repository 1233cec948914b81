import { shellQuoted } from "../system/shell.ts";
import { type Command, GLOBAL_OPTIONS } from "./command.ts";

/** What may follow the words typed so far. Where that is no fixed word, the shell offers files. */
interface Step {
  typed: string;
  words: [word: string, summary: string][];
  options: [name: string, help: string][];
}

function stepsOf(commands: Command[]): Step[] {
  const steps = new Map<string, Step>();
  const after = (typed: string) =>
    steps.get(typed) ?? (steps.set(typed, { typed, words: [], options: [] }).get(typed) as Step);
  const offer = (typed: string, word: string, summary: string) =>
    after(typed).words.some(([known]) => known === word) || after(typed).words.push([word, summary]);
  for (const { name, summary, operands = "", options } of commands) {
    const [first = "", second] = name.split(" ");
    for (const typed of ["", "help"]) offer(typed, first, summary);
    if (second) offer(first, second, summary);
    if (/^[a-z]+(\|[a-z]+)+$/.test(operands)) for (const word of operands.split("|")) offer(name, word, "");
    after(name).options = Object.entries({ ...options, ...GLOBAL_OPTIONS }).map(([option, { help }]) => [
      option,
      help,
    ]);
  }
  offer("", "help", "Show help");
  // A subcommand must be matched before the command that it belongs to.
  return [...steps.values()].sort((one, other) => other.typed.length - one.typed.length);
}

/** The part that bash and zsh share: from `$typed`, sets `$next` and `$flags`. */
function shellCases(steps: Step[]): string {
  const arms = steps.map(({ typed, words, options }) => {
    const here = shellQuoted(typed && `${typed} `);
    const flags = `flags=${shellQuoted(options.map(([name]) => `--${name}`).join(" "))}`;
    const next = `next=${shellQuoted(words.map(([word]) => word).join(" "))}`;
    return `${words.length > 0 ? `    ${here}) ${next}; ${flags} ;;\n` : ""}    ${here}*) ${flags} ;;\n`;
  });
  return `  case "$typed" in\n${arms.join("")}  esac`;
}

const bash = (steps: Step[]) => `_cairn() {
  local word typed= next= flags= current=\${COMP_WORDS[COMP_CWORD]}
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do typed+="$word "; done
${shellCases(steps)}
  [[ $current == -* ]] && next=$flags
  COMPREPLY=($(compgen -W "$next" -- "$current"))
}
complete -o default -F _cairn cairn`;

const zsh = (steps: Step[]) => `#compdef cairn
_cairn() {
  local word typed= next= flags=
  for word in \${words[2,CURRENT-1]}; do typed+="$word "; done
${shellCases(steps)}
  [[ \${words[CURRENT]} == -* ]] && next=$flags
  if [[ -n $next ]]; then compadd -- \${=next}; else _files; fi
}
if [[ \${funcstack[1]} == _cairn ]]; then _cairn; else compdef _cairn cairn; fi`;

function fish(steps: Step[]): string {
  const quoted = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const when = (pattern: string) => `complete -c cairn -n ${quoted(`__cairn_typed "${pattern}"`)}`;
  return [
    "function __cairn_typed",
    '  set -l typed (commandline -opc)[2..-1] ""',
    '  string match -q -- $argv[1] "$typed"',
    "end",
    ...steps.flatMap(({ typed, words, options }) => [
      ...words.map(([word, summary]) => `${when(typed && `${typed} `)} -f -a ${word} -d ${quoted(summary)}`),
      ...options.map(([name, help]) => `${when(`${typed} *`)} -l ${name} -d ${quoted(help)}`),
    ]),
  ].join("\n");
}

const SHELLS = new Map(Object.entries({ bash, zsh, fish }));

export function completionScript(shell: string, commands: Command[]): string | undefined {
  return SHELLS.get(shell)?.(stepsOf(commands));
}
