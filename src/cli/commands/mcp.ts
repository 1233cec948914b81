import { asSeenFrom } from "../../client/checkout/state/project-ids.ts";
import { findRoot, readState } from "../../client/checkout/state/state.ts";
import { knowledgePrefix } from "../../client/knowledge/prefixed.ts";
import { connect } from "../../client/sdk/connect.ts";
import type * as Mcp from "../../mcp/index.ts";
import { VIA_MCP_HEADER } from "../../model/proposals.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import { loadPart } from "../package.ts";
import { hasSession, saveAtExit } from "../setup/session.ts";
import { TOOL_NAMES, TOOLS } from "../setup/tools.ts";

export const mcp: Command = {
  name: "mcp",
  summary: "Serve MCP tools on standard input and output",
  operands: "[CHECKOUT]",
  options: {
    ...PROJECT_OPTION,
    agent: {
      value: "TOOL",
      help: "Share the run of this tool's hooks, and save the checkout if the tool is killed",
    },
  },
  examples: ["cairn mcp", "cairn mcp --project deal"],
  details:
    "An agent's tool starts it; `cairn setup` writes the entry. CHECKOUT stands in for the current folder. Each session is one run, which it shares with the hooks and the shell of an agent at work in the checkout.",
  async run(invocation) {
    const [dir] = invocation.operands;
    const root = dir === undefined ? invocation.root : findRoot(dir);
    if (dir !== undefined && !root) throw invocation.misuse(`${dir} is not inside a checkout.`);
    const tool = invocation.choice("agent", TOOL_NAMES);
    const here = root ? readState(root) : undefined;
    const { Checkout } = await import("../../client/checkout/checkout.ts");
    const { knowledgeNames, partsOf } = await import("../../client/knowledge/loaded.ts");
    const { newRunId } = await import("../../client/checkout/state/state.ts");
    const { serveOnStdio } = await loadPart<typeof Mcp>("mcp");
    if (root && tool && "end" in TOOLS[tool].events) saveAtExit(root, tool);
    const connected = () =>
      connect({ url: process.env.CAIRN_URL || here?.url, headers: { [VIA_MCP_HEADER]: "1" } });
    await serveOnStdio({
      cairn: () => (root ? asSeenFrom(root, connected()) : connected()),
      // A sync may bring a new name.
      get project() {
        return invocation.text("project") ?? (root && readState(root).project);
      },
      run: process.env.CAIRN_RUN || newRunId(),
      ...(root && {
        checkout: () => Checkout.open(root, { cairn: connected() }),
        sharedRun: (checkout) =>
          tool || hasSession(root) ? (checkout ?? Checkout.open(root)).claimRun() : undefined,
      }),
      loaded: () => (root ? knowledgeNames(Checkout.open(root)) : []),
      checkoutOf: (name) =>
        (root ? partsOf(Checkout.open(root)) : []).find(
          ({ checkout, prefix }) =>
            prefix === knowledgePrefix(name) ||
            readState(checkout.dir).project.toLowerCase() === name.toLowerCase(),
        )?.checkout,
    });
    return undefined;
  },
};
