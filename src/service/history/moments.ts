import { CairnError } from "../../model/errors.ts";
import { Moment, periodOf, type WithSeqs } from "../../model/moment.ts";
import type { Labels } from "../labels.ts";
import type { Project } from "../project.ts";
import { openView } from "../read/view.ts";
import type { HistoryIndex } from "./history-index.ts";

/** Turns the labels, dates and times of a request into seqs. */
export class Moments {
  constructor(
    private readonly labels: Labels,
    private readonly history: HistoryIndex,
  ) {}

  /** Gives the same object back unless it holds a moment. */
  async resolve<Input>(project: Project, input: Input): Promise<WithSeqs<Input>> {
    let resolved = input;
    for (const [key, value] of Object.entries(input ?? {}))
      if (value instanceof Moment) resolved = { ...resolved, [key]: await this.seqOf(project, value) };
    return resolved as WithSeqs<Input>;
  }

  async seqOf(project: Project, { text, edge }: Moment): Promise<number> {
    const period = periodOf(text);
    if (!period) return (await this.labels.get(project.id, text)).seq;
    const timeline = await this.history.timeline(await openView({ project }));
    const until = edge === "at" || edge === "from" ? period.last + 1 : period.first;
    const [{ seq } = { seq: 0 }] = await timeline.find({ until }, 1);
    if (seq > 0 || edge !== "at") return edge === "before" ? seq + 1 : seq;
    // With 0 in its place, a restore at a mistyped year would delete every file.
    throw new CairnError("not-found", `This project had no changes yet by ${text}.`, {
      hint: "Run `cairn changes --since 0` to see when it began. A time without a zone is in UTC.",
    });
  }
}
