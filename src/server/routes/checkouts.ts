import { z } from "zod";
import { UPDATE_TYPE } from "../../api/update.ts";
import { MAX_CHANGE_BYTES } from "../../model/change.ts";
import { TEXTS_TYPE } from "../../model/document.ts";
import { ChangeSet, type Receipt } from "../../model/schemas/changes.ts";
import { Count, Seq } from "../../model/schemas/fields.ts";
import { submit } from "../../service/accept/submit.ts";
import type { Project } from "../../service/project.ts";
import { openView } from "../../service/read/view.ts";
import { buildUpdate, type CheckoutPosition, requireKnownBase } from "../../service/transport/update.ts";
import { idempotencyKeyOf } from "../http/repeats.ts";
import { Reply } from "../http/reply.ts";
import { PROJECT, projectRoute } from "../http/route.ts";
import type { Parts } from "../parts.ts";

const ObjectId = z.string().regex(/^[0-9a-f]{40}$/);

const Position = z.object({
  seq: Count.optional().describe("Where the checkout stands; absent for a new one"),
  tree: ObjectId.optional(),
  commit: ObjectId.optional(),
  lineage: z.string().max(100).optional(),
  starterSeq: Count.optional().describe("The snapshot that a new checkout has in its cache"),
  starterTree: ObjectId.optional(),
  history: z.stringbool().optional().describe("Also send the commits in between"),
});

const FOR_THE_CLIENT =
  "This is how the CLI and the SDK keep a checkout; other programs should not depend on its format.";

export const checkoutRoutes = [
  projectRoute(
    {
      method: "GET",
      path: `${PROJECT}/update`,
      role: "read",
      summary: "Get what moves a checkout to the head",
      description: FOR_THE_CLIENT,
      query: Position,
      reply: UPDATE_TYPE,
    },
    ({ parts, project, query }) => updateReply(parts, project, query),
  ),

  projectRoute(
    {
      method: "POST",
      path: `${PROJECT}/update`,
      role: "write",
      summary: "Submit a checkout's change, and get what moves it to the head",
      description: FOR_THE_CLIENT,
      query: Position,
      body: ChangeSet,
      maxBodyBytes: MAX_CHANGE_BYTES,
      repeat: "by-key",
      reply: UPDATE_TYPE,
    },
    async ({ parts, project, grant, query, body, message }) => {
      const id = idempotencyKeyOf(message);
      await requireKnownBase(project, query, id);
      return updateReply(
        parts,
        project,
        query,
        await submit(project, { grant, changeSet: body, id, fromCheckout: true }),
      );
    },
  ),

  projectRoute(
    {
      method: "POST",
      path: `${PROJECT}/texts`,
      role: "read",
      summary: "Get the parsed text of all documents, or of some",
      description: FOR_THE_CLIENT,
      body: z.strictObject({
        at: Seq,
        paths: z.array(z.string()).optional(),
        held: z.array(z.string()).optional(),
        cached: z.array(z.string()).optional(),
      }),
      maxBodyBytes: 64 * 1024 ** 2,
      repeat: "safe",
      reply: TEXTS_TYPE,
    },
    async ({ parts, body, ...call }) =>
      new Reply(await parts.documents.texts(await openView(call, body.at), body), TEXTS_TYPE),
  ),
];

async function updateReply(
  parts: Parts,
  project: Project,
  from: CheckoutPosition,
  receipt?: Receipt,
): Promise<Reply> {
  const { update, body, close } = await buildUpdate(project, parts.packs, from);
  const annotated = await parts.documents.annotate(project, update, from.seq === undefined).catch((error) => {
    close?.();
    throw error;
  });
  const header = Buffer.from(`${JSON.stringify({ ...annotated, receipt })}\n`);
  if (Array.isArray(body)) return new Reply(Buffer.concat([header, ...body]), UPDATE_TYPE);
  async function* stream() {
    yield header;
    yield* body;
  }
  return new Reply(stream(), UPDATE_TYPE, { close });
}
