import { z } from "zod";
import { ROLES } from "../access.ts";
import { isAffordableGlob } from "../glob.ts";
import { ineffectiveGlob } from "../glob-lists.ts";
import { type Edge, Moment, parseSeq } from "../moment.ts";

/** Text that survives being stored as UTF-8. */
export const Text = z.string().refine((text) => text.isWellFormed(), "has half of a surrogate pair");

/** Zod's own check is a pattern that overflows the stack on long input. */
export const Base64 = z
  .string()
  .refine((text) => text.length % 4 !== 1 && /^[A-Za-z0-9+/]*={0,2}$/.test(text), "is not base64");

export const ProjectPath = Text.max(8192).refine((path) => !path.includes("\0"), "has a NUL");

export const ProjectName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "must be up to 64 letters, digits, dots, dashes or underscores")
  .refine((name) => !name.endsWith(".git"), "must not end in .git");

export const ActorName = z
  .string()
  .regex(
    /^[\p{L}\p{N}]([\p{L}\p{M}\p{N} .'_@+-]{0,62}[\p{L}\p{M}\p{N}])?$/u,
    "must be up to 64 letters, digits, spaces or . ' _ @ + -",
  );

const Glob = Text.min(1).max(512).refine(isAffordableGlob, { error: "has too many wildcards", abort: true });

/** Globs as `matchGlobs` reads them. One that could never apply is a mistake, and is refused. */
export function globList(least: number, most: number) {
  return z
    .array(Glob)
    .min(least)
    .max(most)
    .superRefine((globs, context) => {
      const message = context.issues.length === 0 && ineffectiveGlob(globs);
      if (message) context.addIssue({ code: "custom", message });
    });
}

export const Seq = z.int().min(0);

/** A whole number in a query string. */
export const Count = z
  .string()
  .regex(/^\d{1,15}$/, "must be a whole number")
  .transform(Number);

const NO_MOMENT = "must be a seq, a label, or an ISO 8601 date or time such as 2026-01-31T09:00:00Z";

const MomentText = z
  .string()
  .max(100)
  .refine((text) => parseSeq(text) !== undefined, NO_MOMENT);

/** A seq, or a label, date or time that stands for one. */
export const SeqOrMoment = z.union([Seq, MomentText], NO_MOMENT);

export function toSeqOrMoment(given: number | string, edge: Edge): number | Moment {
  const seq = typeof given === "number" ? given : parseSeq(given);
  return typeof seq === "number" ? seq : new Moment(`${given}`, edge);
}

/** In a body, and in a query string. The server puts the seq in place of a `Moment` before a handler sees it. */
export const bodySeq = (edge: Edge) => SeqOrMoment.transform((given) => toSeqOrMoment(given, edge));
export const querySeq = (edge: Edge) => MomentText.transform((given) => toSeqOrMoment(given, edge));

export const SeqAt = bodySeq("at");

export const At = querySeq("at").optional().describe("A seq, a label, a date or a time; by default the head");

export const Limit = Count.pipe(z.int().min(1));

export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256 in lower-case hex");

export const Time = z.string().describe("ISO 8601, in UTC");

export const Done = z.object({});

export const NextPage = z.string().optional().describe("Pass as `after` for the rest");

export const PageQuery = z.object({
  after: z.string().max(200).optional().describe("The `next` of the page before"),
  limit: Limit.transform((limit) => Math.min(limit, 1000)).default(100),
});

export const Role = z.enum(ROLES);

export const Actor = z.object({
  name: z.string(),
  kind: z.enum(["person", "agent"]),
  for: z.string().optional().describe("The person whom an agent works for"),
  via: z.string().optional().describe("The agent that minted this agent's token"),
});
