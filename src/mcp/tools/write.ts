import { z } from "zod";
import { inPlaceOf } from "../../merge/edit/replace.ts";
import { BINARY_EXTENSIONS } from "../../model/content.ts";
import { fallBackTo } from "../../model/errors.ts";
import { extensionOf } from "../../model/paths.ts";
import { Seq, Text } from "../../model/schemas/fields.ts";
import { editableText, save, WRITE_OPTIONS } from "../save.ts";
import { Path, projectTool } from "../tool.ts";

const Content = Text.max(1_000_000);
const TextPath = Path.refine(
  (path) => !BINARY_EXTENSIONS.has(extensionOf(path)),
  "names a format that is not text; write a note beside it, or use a checkout",
);
const Base = Seq.describe("The `base` that came with your last read or write of this file");
const STALE =
  "What others changed since `base` is merged. If you both changed the same thing, it is a conflict and nothing is saved.";

export const write = projectTool(
  {
    name: "write",
    description: `Create a text file, or replace all of one. Replacing needs \`base\`. ${STALE}`,
    effect: "replaces",
    input: {
      path: TextPath,
      text: Content,
      base: Base.optional(),
      create: z
        .boolean()
        .optional()
        .describe("Fail if the file exists. Of many who claim one path, one wins"),
      ...WRITE_OPTIONS,
    },
  },
  async (target, { path, text, base, create, message = `Write ${path}`, key }) => {
    const before =
      base === undefined || create
        ? ""
        : await editableText(target, path, base).catch(fallBackTo("", "not-found"));
    return save(target, { path, text: inPlaceOf(before, text), base, create }, { message, key });
  },
);

export const edit = projectTool(
  {
    name: "edit",
    description: `Replace exact text in a file. \`old\` must occur just once, unless \`all\` is set. ${STALE}`,
    effect: "replaces",
    input: {
      path: TextPath,
      old: Content.min(1),
      new: Content,
      all: z.boolean().optional(),
      base: Base,
      ...WRITE_OPTIONS,
    },
  },
  (target, { path, base, message = `Edit ${path}`, key, ...replace }) =>
    save(target, { path, replace, base }, { message, key }),
);

export const append = projectTool(
  {
    name: "append",
    description:
      "Add text to the end of a file, or create it. It needs no read, so it suits logs. In notes, logs and tables it starts a line.",
    effect: "adds",
    input: { path: TextPath, text: Content.min(1), ...WRITE_OPTIONS },
  },
  (target, { path, text, message = `Add to ${path}`, key }) =>
    save(target, { path, append: text }, { message, key }),
);

export const remove = projectTool(
  {
    name: "delete",
    description:
      "Delete a file. It stays in the history. If others changed it since `base`, it is a conflict.",
    effect: "replaces",
    input: {
      path: Path,
      base: Seq.describe("The seq at which you last read or listed it"),
      ...WRITE_OPTIONS,
    },
  },
  (target, { path, base, message = `Delete ${path}`, key }) =>
    save(target, { path, delete: true, base }, { message, key }),
);
