import type { Command } from "../command.ts";

/** Takes a function, because this command is itself in the list of commands. */
export function completion(commands: () => Command[]): Command {
  return {
    name: "completion",
    summary: "Print a script that completes commands in your shell",
    operands: "bash|zsh|fish",
    examples: [
      `echo 'eval "$(cairn completion bash)"' >> ~/.bashrc`,
      `echo 'eval "$(cairn completion zsh)"' >> ~/.zshrc`,
      "cairn completion fish > ~/.config/fish/completions/cairn.fish",
    ],
    async run(invocation) {
      const { completionScript } = await import("../completion.ts");
      const script = completionScript(invocation.operands[0] ?? "", commands());
      if (script === undefined) throw invocation.misuse("Name one of bash, zsh, fish.");
      return { data: { script }, lines: script.split("\n") };
    },
  };
}
