import type { Command } from "../command.ts";
import { listed } from "../format.ts";
import { TOOL_NAMES, TOOLS } from "../setup/tools.ts";

export const setup: Command = {
  name: "setup",
  summary: "Connect a coding agent to this checkout",
  operands: TOOL_NAMES.join("|"),
  examples: ["cairn setup claude"],
  details:
    "Installs a skill, an MCP entry and hooks, with a token of the agent's own, and lets Cairn's everyday commands out of the agent's sandbox. Run with an agent's token, it uses that one, in place of any before. Your other settings stay, and nothing that it writes is submitted. Run it again to renew the token.",
  async run(invocation) {
    const tool = TOOL_NAMES.find((name) => name === invocation.operands[0]?.toLowerCase());
    if (!tool) throw invocation.misuse(`Name one of ${TOOL_NAMES.join(", ")}.`);
    const { install } = await import("../setup/install.ts");
    const data = { ...(await install(await invocation.checkout(), tool)), next: TOOLS[tool].next };
    const lines = [
      ...listed("Wrote:", data.written),
      ...data.manual.flatMap(({ path, content }) => [
        `${path} was left alone, because an edit of it would be shared. Add this to your own ${tool} settings:`,
        ...content.split("\n"),
      ]),
      `${tool} writes as ${data.name}, with a token that lasts until ${data.expiresAt?.slice(0, 10)}.`,
      ...(data.warning ? [data.warning] : []),
      data.next,
    ];
    return { data, lines };
  },
};
