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

export const write = projectTool(
  {
    name: "write",
    description:
      "Create a text file, or replace one given the `base` from read. Others' edits merge; to settle a conflict, read and write again. `create` fails if it exists.",
    effect: "replaces",
    input: {
      path: TextPath,
      text: Content,
      base: Seq.optional(),
      create: z.boolean().optional(),
      ...WRITE_OPTIONS,
    },
  },
  async (target, { path, text, base, create, message = `Write ${path}`, key, propose }) => {
    const before =
      base === undefined || create
        ? ""
        : await editableText(target, path, base).catch(fallBackTo("", "not-found"));
    return save(target, { path, text: inPlaceOf(before, text), base, create }, { message, key, propose });
  },
);

export const edit = projectTool(
  {
    name: "edit",
    description: "Replace exact text that occurs once, or `all`. `base` is from read.",
    effect: "replaces",
    input: {
      path: TextPath,
      old: Content.min(1),
      new: Content,
      all: z.boolean().optional(),
      base: Seq,
      ...WRITE_OPTIONS,
    },
  },
  (target, { path, base, message = `Edit ${path}`, key, propose, ...replace }) =>
    save(target, { path, replace, base }, { message, key, propose }),
);

export const append = projectTool(
  {
    name: "append",
    description: "Add to a file's end, with no read.",
    effect: "adds",
    input: { path: TextPath, text: Content.min(1), ...WRITE_OPTIONS },
  },
  (target, { path, text, message = `Add to ${path}`, key, propose }) =>
    save(target, { path, append: text }, { message, key, propose }),
);

export const remove = projectTool(
  {
    name: "delete",
    description: "Delete a file, last seen at seq `base`.",
    effect: "replaces",
    input: {
      path: Path,
      base: Seq,
      ...WRITE_OPTIONS,
    },
  },
  (target, { path, base, message = `Delete ${path}`, key, propose }) =>
    save(target, { path, delete: true, base }, { message, key, propose }),
);
