import { fstatSync, readFileSync } from "node:fs";
import type { Checkout } from "../../client/checkout/checkout.ts";
import { CairnError } from "../../model/errors.ts";
import type { Command, Option, Output } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { isSetUp } from "../setup/launcher.ts";
import { closeSession, openSession, runOf } from "../setup/session.ts";
import { howToCall } from "../setup/skill.ts";
import { TOOL_NAMES, type ToolName } from "../setup/tools.ts";

const AGENT_OPTION: Record<string, Option> = {
  agent: { value: "TOOL", help: `Answer in the format of ${TOOL_NAMES.join(", ")} (default claude)` },
};

const hookStart: Command = {
  name: "hook start",
  summary: "For an agent's start: sync, and say what changed",
  options: AGENT_OPTION,
  examples: ["cairn hook start --agent codex"],
  details:
    "`cairn setup` installs it. It reads the tool's JSON on standard input, and begins the session's run.",
  async run(invocation) {
    const { tool, caller, root, event, checkout } = readCall(invocation);
    if (!root) return answer({});
    const { source = "startup" } = event;
    const { startSession } = await import("../setup/hooks.ts");
    const news = await checkout()
      .then((opened) => {
        openSession(root, tool ?? "claude");
        return startSession(opened, runOf(event, source === "startup" || source === "clear"));
      })
      .catch((error) => `Cairn could not sync, so files may be out of date. ${failure(error, caller)}`);
    const text = withHowToCall(news, tool);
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
    const call = readCall(invocation);
    const { tool, root, event } = call;
    if (!root) return answer({});
    const { stop_hook_active, loop_count, status = "completed" } = event;
    const lastChance = Boolean(stop_hook_active || loop_count) || status !== "completed";
    const { trouble, canMend } = await save(call, lastChance);
    if (!trouble) return answer({});
    if (lastChance || !canMend) return warn(trouble, tool);
    const task = withHowToCall(trouble, tool);
    if (tool === "cursor") return answer({ followup_message: task });
    process.stderr.write(`${task}\n`);
    process.exitCode = SEND_BACK;
    return answer({ decision: "block", reason: task });
  },
};

const hookEnd: Command = {
  name: "hook end",
  summary: "For the end of an agent's session: submit what is left",
  options: AGENT_OPTION,
  examples: ["cairn hook end --agent claude"],
  details:
    "It saves after a turn limit, a failure or Ctrl+C, when no stop has. A file in conflict stays in the folder, and the others are saved.",
  async run(invocation) {
    const call = readCall(invocation);
    const { tool, root } = call;
    if (!root) return answer({});
    const { trouble, canMend } = await save(call, true);
    if (canMend) closeSession(root, tool ?? "claude");
    return trouble ? warn(trouble, tool) : answer({});
  },
};

export const hookCommands = [hookStart, hookStop, hookEnd];

/** One call of a hook by a tool. */
interface Call {
  /** Whose hook it is, and so the format of the answer. */
  tool?: ToolName;
  /** Who runs it. Cursor runs Claude's hooks as well as its own. */
  caller?: ToolName;
  event: Record<string, unknown>;
  /** Absent if the hook has nothing to do. */
  root?: string;
  checkout(): Promise<Checkout>;
}

function readCall(invocation: Invocation): Call {
  const tool = invocation.choice("agent", TOOL_NAMES);
  const event = readEvent();
  const { root } = invocation;
  if (!root || tool === "cursor" || !("cursor_version" in event))
    return { tool, caller: tool, event, root, checkout: () => invocation.checkout() };
  const checkout = async () => {
    await (await import("../setup/cursor.ts")).actAsCursor(root);
    return invocation.checkout();
  };
  return { tool, caller: "cursor", event, root: isSetUp(root, "cursor") ? undefined : root, checkout };
}

/** The agent can mend a conflict or a refusal, but not a server that is away or a token that has ended. */
async function save({ checkout, caller, event }: Call, lastChance: boolean) {
  try {
    const { saveTurn } = await import("../setup/hooks.ts");
    return { trouble: await saveTurn(await checkout(), { lastChance, run: runOf(event) }), canMend: true };
  } catch (error) {
    const trouble = `Cairn could not save the work, which is still in the folder. ${failure(error, caller)}`;
    return { trouble, canMend: false };
  }
}

function withHowToCall(text: string, tool: ToolName | undefined): string {
  const command = process.env.CAIRN_COMMAND;
  return command ? `${howToCall(command, tool)}\n${text}` : text;
}

function warn(text: string, tool: ToolName | undefined): Output {
  process.stderr.write(`${text}\n`);
  return answer(tool === "cursor" ? {} : { systemMessage: text });
}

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
