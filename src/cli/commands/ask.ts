import type * as Agents from "../../agents/index.ts";
import { modelSettings } from "../../agents/model-settings.ts";
import type { Answer, AskRequest, Citation } from "../../api/ask.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import { listed } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { loadPart } from "../package.ts";
import { describeGaps, describeResults, pageLabel } from "../search-text.ts";

export const ask: Command = {
  name: "ask",
  summary: "Answer a question from the project, with checked citations",
  operands: "QUESTION",
  options: {
    steps: { value: "N", help: "Call the model at most this often (default 8)" },
    tokens: { value: "N", help: "Spend at most this many tokens (default 120000)" },
    seconds: { value: "N", help: "Give the model at most this long (default 90)" },
    ...PROJECT_OPTION,
  },
  examples: ['cairn ask "When does the Lisbon lease end?"'],
  details:
    "It uses the model that CAIRN_MODEL, CAIRN_MODEL_URL and CAIRN_MODEL_KEY name, or else the server's. With neither, it shows the passages of `cairn find`. In a checkout it also reads the loaded knowledge.",
  async run(invocation) {
    const data = await answerTo(invocation, {
      question: invocation.operands[0] as string,
      steps: invocation.number("steps", 1),
      tokens: invocation.number("tokens", 1),
      seconds: invocation.number("seconds", 1),
    });
    return { data, lines: [...describeAnswer(data), ...describeGaps(data)] };
  },
};

async function answerTo(invocation: Invocation, request: AskRequest): Promise<Answer> {
  const settings = modelSettings();
  const checkout = invocation.isInProject() ? await invocation.checkout() : undefined;
  if (settings) {
    const agents = await loadPart<typeof Agents>("agents");
    return agents.ask(checkout ? agents.checkoutReader(checkout) : invocation.project(), request, {
      settings,
    });
  }
  if (checkout) return (await import("../../client/knowledge/search.ts")).askAcross(checkout, request);
  return invocation.project().ask(request);
}

function describeAnswer({ answer, citations, rejected, stoppedBy, hint = "", results }: Answer): string[] {
  if (answer === null) return [hint, "", ...describeResults(results)];
  const cite = ({ path, page, quote }: Citation) =>
    `${path}: ${pageLabel(page)}${quote.replace(/\s+/g, " ")}`;
  return [
    ...answer.split("\n"),
    "",
    ...citations.map((citation, index) => `[${index + 1}] ${cite(citation)}`),
    ...(citations.length === 0 ? ["No citation supports this answer."] : []),
    ...listed("Cited, but not found in the text:", rejected.map(cite)),
    ...(stoppedBy ? [`The search was cut short; --${stoppedBy} gives it more.`] : []),
  ];
}
