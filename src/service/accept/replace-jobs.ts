import { Job } from "../../jobs/job.ts";
import { type Replacement, replaceExact } from "../../merge/edit/replace.ts";
import type { Sides } from "../../merge/sides.ts";
import type { Clash } from "../../model/errors.ts";

export const replaceJob = new Job("replacement", (input: [text: string, Replacement]) =>
  replaceExact(...input),
);

export const replaceAtHeadJob = new Job(
  "merge of a replacement",
  async (input: [path: string, Sides<string>, Replacement, Clash[]]) =>
    (await import("../../merge/replace-at-head.ts")).replaceAtHead(...input),
);
