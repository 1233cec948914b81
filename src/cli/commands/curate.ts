import type { CuratedBatch } from "../../agents/curator/curator.ts";
import type * as Agents from "../../agents/index.ts";
import { requireModel } from "../../agents/model-settings.ts";
import { type CairnError, firstFew } from "../../model/errors.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import { count } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { loadPart } from "../package.ts";
import { asText, print } from "../print.ts";

export const curate: Command = {
  name: "curate",
  summary: "Have a model bring a wiki up to date with its sources",
  options: {
    watch: { help: "Keep running; `cairn serve --role curator` does this for every wiki" },
    every: { value: "SECONDS", help: "How often --watch looks for changes (default 30)" },
    skip: { help: "Pass over a batch that the model fails on, in place of stopping at it" },
    steps: { value: "N", help: "Call the model at most this often for each batch (default 24)" },
    tokens: { value: "N", help: "Spend at most this many tokens on each batch (default 400000)" },
    seconds: { value: "N", help: "Give the model at most this long for each batch (default 300)" },
    ...PROJECT_OPTION,
  },
  examples: ["cairn curate --project handbook", "cairn curate --project handbook --watch"],
  details:
    "It uses the model that CAIRN_MODEL, CAIRN_MODEL_URL and CAIRN_MODEL_KEY name. With --watch and --json each line is one object, whose `event` is curated or error.",
  async run(invocation) {
    const options = await optionsOf(invocation);
    const agents = await loadPart<typeof Agents>("agents");
    if (invocation.has("watch")) return work(invocation, agents, options);
    const batches: CuratedBatch[] = [];
    const errors: CairnError[] = [];
    for await (const event of agents.curate(invocation.cairn(), options)) {
      if (event.event === "error") errors.push(event.error);
      else batches.push(event);
      if (event.event === "curated" && !invocation.has("json")) await print(asText([describe(event)]));
    }
    if (errors[0]) throw errors[0];
    return { data: { batches }, lines: batches.length > 0 ? [] : ["Nothing is new."] };
  },
};

async function optionsOf(invocation: Invocation): Promise<Agents.CuratorOptions> {
  const settings = requireModel();
  const [steps, tokens, seconds] = ["steps", "tokens", "seconds"].map((name) => invocation.number(name, 1));
  return {
    wiki: (await invocation.knowledge()).name,
    settings,
    limits: { steps, tokens, seconds },
    skip: invocation.has("skip"),
  };
}

async function work(
  invocation: Invocation,
  agents: typeof Agents,
  options: Agents.CuratorOptions,
): Promise<undefined> {
  const ended = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => ended.abort());
  const pauseMs = (invocation.number("every", 1) ?? 30) * 1000;
  for await (const event of agents.keepCurating(invocation.cairn(), {
    ...options,
    pauseMs,
    signal: ended.signal,
  })) {
    const lines =
      event.event === "error"
        ? [`${event.source}: ${event.error.message}`, event.error.hint]
        : [describe(event)];
    await print(invocation.has("json") ? `${JSON.stringify(event)}\n` : asText(lines));
  }
}

function describe({ source, files, seq, pages, proposal, skipped }: CuratedBatch): string {
  const unlanded = proposal ? `proposal ${proposal}` : "nothing to record";
  const outcome = seq === undefined ? unlanded : `change ${seq}, to ${firstFew(pages)}`;
  return `${count(files.length, "file")} of ${source}: ${skipped ? `passed over. ${skipped}` : outcome}`;
}
