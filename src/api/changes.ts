import { z } from "zod";
import { MAX_CHANGE_SET_BYTES } from "../model/change.ts";
import { ChangePage, ChangeSet, Cursor, Receipt } from "../model/schemas/changes.ts";
import { EventPage } from "../model/schemas/events.ts";
import { At, Count, Limit, PageQuery, querySeq } from "../model/schemas/fields.ts";
import { type Endpoints, FILE_REPLY, PROJECT } from "./endpoint.ts";

export const changeEndpoints = {
  commit: {
    method: "POST",
    path: `${PROJECT}/changes`,
    needs: "write",
    summary: "Make one change to any number of files",
    description:
      "Each file has exactly one of `text`, `base64`, `append`, `replace`, `delete`, `from`, `lfs` and `symlink`. " +
      "An edit from an old base is merged, or refused as a conflict. Without a base, replacing or deleting a file is a conflict " +
      "unless it has `overwrite`. Of many changes that `create` one path, one lands. A repeat with the same `Idempotency-Key` header gets the first answer. " +
      "A change that waits as a proposal is answered with 202, and a problem whose code is `proposed`.",
    body: ChangeSet,
    maxBodyBytes: MAX_CHANGE_SET_BYTES,
    repeat: "by-key",
    reply: Receipt,
    sdk: "project.commit",
  },

  listChanges: {
    method: "GET",
    path: `${PROJECT}/changes`,
    needs: "read",
    summary: "List a project's changes, oldest first",
    description:
      "Up to 1,000 a page. With `Accept: text/event-stream` the reply stays open, and each change is an event whose id is its seq.",
    query: z.object({
      since: querySeq("since")
        .optional()
        .describe("The last seq already seen; by default 0, or the head for a live reply"),
      limit: Limit.optional(),
      events: z
        .union([Count, z.literal("new")], "must be an event's number, or new")
        .optional()
        .describe(
          "A live reply also has the project's events after this number, or the `new` ones, each named by its type",
        ),
    }),
    reply: ChangePage,
    otherReplies: { "2XX": "text/event-stream" },
    sdk: "project.changes",
  },

  listEvents: {
    method: "GET",
    path: `${PROJECT}/events`,
    needs: "read",
    summary: "Read the events of proposals, comments, labels and renames, oldest first",
    query: z.object({
      since: Count.default(0).describe("The number of the last event already seen"),
      limit: PageQuery.shape.limit,
    }),
    reply: EventPage,
    sdk: "project.events",
  },

  readFile: {
    method: "GET",
    path: `${PROJECT}/files/{path}`,
    needs: "read",
    summary: "Read a file's real bytes",
    description:
      "The `Cairn-Seq` header is the base for an edit, and `Cairn-Size` the whole size. `Range` is honoured.",
    query: z.object({ at: At }),
    ...FILE_REPLY,
    replyCounts: { "Cairn-Seq": "The base for an edit", "Cairn-Size": "The whole size in bytes" },
  },

  readCursor: {
    method: "GET",
    path: `${PROJECT}/cursor`,
    needs: "read",
    summary: "Read how far this actor has looked",
    reply: Cursor,
  },

  moveCursor: {
    method: "PUT",
    path: `${PROJECT}/cursor`,
    needs: "read",
    summary: "Move this actor's cursor forward",
    body: Cursor,
    reply: Cursor,
  },
} as const satisfies Endpoints;
