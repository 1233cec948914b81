import { hash } from "node:crypto";
import { submissionOwner } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import type { SubmissionId } from "../../storage/ledger/ledger.ts";
import { digestOf } from "./received.ts";
import type { RawSubmission } from "./submission.ts";

export interface SubmitRequest extends Omit<RawSubmission, "id"> {
  /** The writer's id for the change. Each actor has its own ids. */
  id?: string;
  /** Makes the id count for any actor, since a checkout may retry with another's token. Its ids are random. */
  fromCheckout?: boolean;
  /** What the writer sent, where the server made `changeSet` from it. A retry is recognised by this. */
  asked?: object;
}

/** Ids belong to their actor. Those of checkouts all have the owner "". */
export function submissionKey(owner: string, id: string): string {
  return hash("sha256", `${owner}:${id}`, "base64url");
}

export function identify(request: SubmitRequest): SubmissionId | undefined {
  const { id, grant, changeSet, fromCheckout, asked, acceptance } = request;
  if (acceptance) return { key: acceptance.key, digest: acceptance.proposal };
  if (id === undefined) return undefined;
  const key = submissionKey(fromCheckout ? "" : submissionOwner(grant.actor, id, changeSet.run), id);
  return { key, digest: asked ? hash("sha256", JSON.stringify(asked), "base64url") : digestOf(changeSet) };
}

export function idReused(): CairnError {
  return new CairnError("invalid", "That Idempotency-Key was already used for a different change.", {
    hint: "Give each change a key of its own.",
  });
}
