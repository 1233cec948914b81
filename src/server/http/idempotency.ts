import { createHmac, hash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { IdempotencyKey } from "../../api/endpoint.ts";
import type { Answers, Repeatable } from "../../control/answers.ts";
import { validate } from "./body.ts";
import { secretOf } from "./credentials.ts";
import { Reply } from "./reply.ts";

const IdempotencyHeader = z.object({ "idempotency-key": IdempotencyKey.optional() });

export function idempotencyKeyOf(message: IncomingMessage): string | undefined {
  return validate(IdempotencyHeader, message.headers)["idempotency-key"];
}

/** Identifies a request that has an `Idempotency-Key`. `sender` tells callers apart, and is by default their token. */
export function repeatable(message: IncomingMessage, body: unknown, sender?: string): Repeatable | undefined {
  const key = idempotencyKeyOf(message);
  if (key === undefined) return undefined;
  // The word POST is left out, so that the ids which earlier versions stored still match.
  const method = message.method === "POST" ? "" : `${message.method} `;
  const request = JSON.stringify([method + message.url, key, body]);
  const seed = createHmac("sha256", sender ?? secretOf(message))
    .update(request)
    .digest("hex");
  return { id: hash("sha256", seed), seed };
}

/** Stores the reply of `work`, which must be JSON, and gives it again to a repeat of the request. */
export async function answerOnce(
  answers: Answers,
  request: Repeatable,
  work: () => Promise<Reply>,
  mayRerun?: boolean,
): Promise<Reply> {
  const answer = await answers.once(request, async () => JSON.stringify(await work()), mayRerun);
  const { body, headers, status } = JSON.parse(answer);
  return new Reply(body, headers["content-type"], { status, headers });
}
