import { z } from "zod";
import { excludedBuiltIn } from "../protected.ts";
import { BUILT_IN_NAMES } from "../protected-files.ts";
import { globList } from "./fields.ts";

export const ProjectKind = z.enum(["files", "knowledge"]);
export type ProjectKind = z.infer<typeof ProjectKind>;

const AtLeastOne = z.int().min(1);

export const Contract = z.strictObject({
  maxTextBytes: z
    .int()
    .min(200)
    .max(32 * 1024 ** 2)
    .describe("Larger text goes to LFS"),
  maxFileBytes: AtLeastOne.max(5_000_000_000).describe("The largest file"),
  maxPageBytes: AtLeastOne.optional().describe("The largest page of a knowledge project"),
  maxFiles: AtLeastOne.describe("Files at the head"),
  maxTreeBytes: AtLeastOne.describe("Bytes in Git at the head"),
  maxLfsBytes: z.int().min(0).describe("Bytes that large files take in storage, with all their versions"),
  replay: z
    .enum(["merge", "never"])
    .describe("Whether the server puts a change with a stale base on the head"),
  compactAfter: AtLeastOne.describe("Commits in the live repository before it is compacted"),
  compactKeep: z.int().min(0).describe("Commits that a compaction keeps live"),
  archiveDays: z.number().min(0).nullable().describe("How long compacted history is kept; null is forever"),
  protected: globList(0, 200)
    .superRefine((globs, context) => {
      const name = excludedBuiltIn(globs);
      const message = `no glob excludes from the built-in list; add ${name} to \`unprotect\` instead`;
      if (name) context.addIssue({ code: "custom", message });
    })
    .describe("Globs or folders that only owners may write, besides the built-in list"),
  unprotect: z
    .array(z.enum(BUILT_IN_NAMES))
    .max(20)
    .describe("The parts of the built-in list that are switched off"),
  review: globList(0, 200)
    .optional()
    .describe("Globs or folders where an agent's change waits as a proposal"),
  secrets: z.enum(["refuse", "allow"]).describe("What to do with .env files, private keys and Cairn tokens"),
});
export type Contract = z.infer<typeof Contract>;
