import { describeActor, shortTime, subjectOf } from "../model/describe.ts";
import { firstFew } from "../model/errors.ts";
import type { ProjectEvent } from "../model/schemas/events.ts";

export function describeEvent({ type, time, actor, subject, paths, text, at }: ProjectEvent): string[] {
  const [noun, verb] = type.split(".");
  const deed =
    type === "project.renamed"
      ? `renamed the project from ${text} to ${subject}`
      : `${verb === "replied" ? "replied to" : verb} ${noun} ${subject}${text ? `: ${subjectOf(text)}` : ""}`;
  const heading = `${shortTime(time)}  ${describeActor(actor)} ${deed}${at === undefined ? "" : ` (change ${at})`}`;
  return paths.length > 0 ? [heading, `    ${firstFew(paths, 8)}`] : [heading];
}
