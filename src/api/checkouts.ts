import { z } from "zod";
import { MAX_CHANGE_SET_BYTES } from "../model/change.ts";
import { TEXTS_TYPE } from "../model/document.ts";
import type { WithSeqs } from "../model/moment.ts";
import { ChangeSet } from "../model/schemas/changes.ts";
import { Count, SeqAt } from "../model/schemas/fields.ts";
import { Proposer } from "../model/schemas/proposals.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";
import { UPDATE_TYPE } from "./update.ts";

const ObjectId = z.string().regex(/^[0-9a-f]{40}$/);

const CheckoutPosition = z.object({
  seq: Count.optional().describe("Where the checkout stands; absent for a new one"),
  tree: ObjectId.optional(),
  commit: ObjectId.optional(),
  lineage: z.string().max(100).optional(),
  starterSeq: Count.optional().describe("The snapshot that a new checkout has in its cache"),
  starterTree: ObjectId.optional(),
  history: z.stringbool().optional().describe("Also send the commits in between"),
  shorten: z.stringbool().optional().describe("Send only the changed part of a long text"),
  proposer: Proposer,
});
export type CheckoutPosition = z.infer<typeof CheckoutPosition>;

export const TextsRequest = z.strictObject({
  at: SeqAt,
  /** By default every document. */
  paths: z.array(z.string()).optional(),
  /** Pending documents whose early text the client has. */
  held: z.array(z.string()).optional(),
  /** The ids of the texts in the client's cache. */
  cached: z.array(z.string()).optional(),
});
export type TextsRequest = WithSeqs<z.infer<typeof TextsRequest>>;

const FOR_THE_CLIENT =
  "This is how the CLI and the SDK keep a checkout; other programs should not depend on its format.";

export const checkoutEndpoints = {
  fetchUpdate: {
    method: "GET",
    path: `${PROJECT}/update`,
    needs: "read",
    summary: "Get what moves a checkout to the head",
    description: FOR_THE_CLIENT,
    query: CheckoutPosition,
    reply: UPDATE_TYPE,
  },

  submitAndUpdate: {
    method: "POST",
    path: `${PROJECT}/update`,
    needs: "write",
    summary: "Submit a checkout's change, and get what moves it to the head",
    description: FOR_THE_CLIENT,
    query: CheckoutPosition,
    body: ChangeSet,
    maxBodyBytes: MAX_CHANGE_SET_BYTES,
    repeat: "by-key",
    reply: UPDATE_TYPE,
  },

  readTexts: {
    method: "POST",
    path: `${PROJECT}/texts`,
    needs: "read",
    summary: "Get the parsed text of all documents, or of some",
    description: FOR_THE_CLIENT,
    body: TextsRequest,
    maxBodyBytes: 64 * 1024 ** 2,
    repeat: "safe",
    reply: TEXTS_TYPE,
  },
} as const satisfies Endpoints;
