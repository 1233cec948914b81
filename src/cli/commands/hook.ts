import { fstatSync, readFileSync } from "node:fs";
import { CairnError } from "../../model/errors.ts";
import type { Command, Option, Output } from "../command.ts";
import { launcherOf, TOOL_NAMES, type ToolName } from "../setup/tools.ts";

const AGENT_OPTION: Record<string, Option> = {
  agent: { value: "TOOL", help: `Answer in the format of ${TOOL_NAMES.join(", ")} (default claude)` },
};

const hookStart: Command = {
  name: "hook start",
  summary: "For an agent's start: sync, and say what changed",
  options: AGENT_OPTION,
  examples: ["cairn hook start --agent codex"],
  details: "`cairn setup` installs it. It reads the tool's JSON on standard input, and begins a new run.",
  async run(invocation) {
    const tool = invocation.choice("agent", TOOL_NAMES);
    const { source = "startup" } = readEvent();
    if (!invocation.root) return answer({});
    const { startSession } = await import("../setup/hooks.ts");
    const news = await invocation
      .checkout()
      .then((checkout) => startSession(checkout, source === "startup" || source === "clear"))
      .catch((error) => `Cairn could not sync, so files may be out of date. ${failure(error, tool)}`);
    const text = tool ? `Run \`cairn\` as ${invocation.root}/${launcherOf(tool)}.\n${news}` : news;
    return answer(
      tool === "cursor"
        ? { additional_context: text }
        : { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: text } },
    );
  },
};

/** The exit code on which Claude Code, Codex and Gemini CLI hand standard error to the agent, and have it go on. */
const SEND_BACK = 2;

const hookStop: Command = {
  name: "hook stop",
  summary: "For the end of an agent's turn: submit",
  options: AGENT_OPTION,
  examples: ["cairn hook stop --agent codex"],
  details:
    "A conflict or a refusal sends the agent back once, with exit code 2; the next time, the other files are saved. With nothing to submit it needs no server.",
  async run(invocation) {
    const tool = invocation.choice("agent", TOOL_NAMES);
    const { stop_hook_active, loop_count, status = "completed" } = readEvent();
    if (!invocation.root) return answer({});
    const lastChance = Boolean(stop_hook_active || loop_count) || status !== "completed";
    const warn = (text: string) => {
      process.stderr.write(`${text}\n`);
      return answer(tool === "cursor" ? {} : { systemMessage: text });
    };
    try {
      const { saveTurn } = await import("../setup/hooks.ts");
      const task = await saveTurn(await invocation.checkout(), lastChance);
      if (!task) return answer({});
      if (lastChance) return warn(task);
      if (tool === "cursor") return answer({ followup_message: task });
      process.stderr.write(`${task}\n`);
      process.exitCode = SEND_BACK;
      return answer({ decision: "block", reason: task });
    } catch (error) {
      return warn(`Cairn could not save the work, which is still in the folder. ${failure(error, tool)}`);
    }
  },
};

export const hookCommands = [hookStart, hookStop];

/** Work must be saved even if the tool sends nothing that we can read. */
function readEvent(): Record<string, unknown> {
  try {
    return { ...(fstatSync(0).isCharacterDevice() ? {} : JSON.parse(readFileSync(0, "utf8"))) };
  } catch {
    return {};
  }
}

function answer(data: object): Output {
  return { data, lines: [JSON.stringify(data)] };
}

function failure(thrown: unknown, tool: ToolName | undefined): string {
  const { code, message, hint } = CairnError.from(thrown);
  return `${message} ${tool && code === "unauthorized" ? `The user has to run \`cairn setup ${tool}\` again.` : hint}`;
}
