import type { Actor, Grant } from "../../model/access.ts";
import { CairnError, firstFew } from "../../model/errors.ts";
import { writeTest } from "../accept/write-rights.ts";
import type { ProjectView } from "../read/view.ts";
import type { StoredProposal } from "./store.ts";

/** Whether the view's reader may accept or reject these paths. */
export function decisionTest(view: ProjectView): (paths: string[]) => boolean {
  const grant = view.grant as Grant;
  const mayWrite = writeTest(view, grant);
  return (paths) => grant.actor.kind === "person" && paths.every(mayWrite);
}

export function requireDecider(view: ProjectView, paths: string[]): void {
  if (view.grant?.actor.kind !== "person") {
    throw new CairnError("forbidden", "Only a person may accept or reject a proposal.", {
      hint: "Tell the person whom you work for that it waits.",
    });
  }
  const mayWrite = writeTest(view, view.grant);
  const closed = paths.filter((path) => !mayWrite(path)).map((path) => JSON.stringify(path));
  if (closed.length === 0) return;
  throw new CairnError("forbidden", `Only a person who may write ${firstFew(closed)} may decide on that.`, {
    hint: "Ask an owner, or accept the other paths with `cairn proposal accept ID PATH…`.",
  });
}

/** A person and their agents may work in one checkout, and then share its proposals. */
export function sharesCheckout(proposal: StoredProposal, actor: Actor, checkout?: string): boolean {
  const personOf = ({ name, for: person = name }: Actor) => person;
  return (
    checkout !== undefined && checkout === proposal.checkout && personOf(actor) === personOf(proposal.actor)
  );
}
