import { z } from "zod";
import type { FolderEntry } from "../../api/history.ts";
import { withinAny } from "../../model/paths.ts";
import { SeqOrMoment, Text } from "../../model/schemas/fields.ts";
import { boundedList, takeFitting } from "../result-size.ts";
import { unsubmitted } from "../session.ts";
import { projectTool, tool } from "../tool.ts";
import { openCommentsAt } from "./comments.ts";

/** Asks the server for more entries than a result can hold. */
const PAGE = 300;
const after = Text.max(1024).optional();

export const projects = tool(
  {
    name: "projects",
    description: "List projects.",
    effect: "reads",
    input: { after },
  },
  async (session, { after }) => {
    // A page is small enough to fit whole, so the server's own cursor holds.
    const { projects, next } = await session.cairn().projects({ after, limit: 50 });
    return {
      projects: projects.map(({ name, kind, role }) => ({ name, kind, role })),
      implied: session.project,
      next: next && { after: next },
    };
  },
);

export const list = projectTool(
  {
    name: "list",
    description: "List a folder.",
    effect: "reads",
    input: {
      path: Text.max(1024).default(""),
      recursive: z.boolean().optional(),
      at: SeqOrMoment.optional(),
      after,
    },
  },
  async (target, { path, ...query }) => {
    const folder = path.replace(/^\.?(\/|$)|\/$/g, "");
    const [listing, edits, comments] = await Promise.all([
      target.project.list(folder, { ...query, limit: PAGE }),
      query.at === undefined ? unsubmitted(target) : [],
      query.at === undefined && !query.after ? openCommentsAt(target, folder) : {},
    ]);
    const entries = takeFitting(listing.entries);
    const rest = entries.length < listing.entries.length ? cursorAt(entries.at(-1)) : listing.next;
    const isInside = withinAny([folder]);
    return {
      seq: listing.seq,
      entries,
      ...comments,
      ...boundedList(
        "unsubmitted",
        edits.filter((edit) => isInside(edit.path)),
      ),
      next: rest && { after: rest, at: listing.seq },
    };
  },
);

/** A folder sorts as its name with a slash. */
function cursorAt(entry?: FolderEntry): string | undefined {
  return entry?.kind === "folder" ? `${entry.path}/` : entry?.path;
}
