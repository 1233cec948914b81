import type { z } from "zod";
import type { NewComment } from "../../../api/comments.ts";
import { CairnError, hasCode } from "../../../model/errors.ts";
import type { Comment } from "../../../model/schemas/comments.ts";
import type { Checkout } from "../checkout.ts";
import { isUntouched } from "./untouched.ts";

/** Lines, pages and cells are counted in the checkout's version of the file, which may be behind the head. */
export async function commentInCheckout(
  checkout: Checkout,
  request: z.input<typeof NewComment>,
): Promise<Comment> {
  const { path, quote, line, page, cell, occurrence } = request;
  const { comments } = checkout.project;
  const at = checkout.position().seq;
  if ((line ?? page ?? cell ?? occurrence) === undefined) {
    // Words need no counting, and may have been read at the head, as `grep` and `read` show it.
    return comments
      .add({ ...request, at })
      .catch((error) =>
        hasCode(error, "invalid", "not-found") ? comments.add(request) : Promise.reject(error),
      );
  }
  const isEdited =
    !(await isUntouched(checkout, path)) &&
    (await checkout.status()).changed.some((edit) => edit.path === path);
  if (!isEdited || (quote && !occurrence)) return comments.add({ ...request, at });
  throw new CairnError(
    "invalid",
    `${JSON.stringify(path)} has edits here that are not submitted, so its places are counted otherwise on the server.`,
    {
      hint: `Submit it first, use --quote, or count in the saved version with --at ${at}.`,
    },
  );
}
