import type { Command } from "../command.ts";

export const web: Command = {
  name: "web",
  summary: "Print a one-time link that signs you in to the web app",
  examples: ["cairn web"],
  async run(invocation) {
    const data = await invocation.cairn().account.link();
    return { data, lines: [data.url] };
  },
};
