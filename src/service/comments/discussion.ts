// What people and agents do to comments. Each step is one transaction with its event.
import { randomBytes } from "node:crypto";
import { actorKey, type Grant } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import type { CommentReply } from "../../model/schemas/comments.ts";
import { refusedSecretIn } from "../../model/secrets.ts";
import { writeTest } from "../accept/write-rights.ts";
import type { Emit } from "../events.ts";
import type { Project } from "../project.ts";
import type { ProjectView } from "../read/view.ts";
import { CommentStore } from "./store.ts";
import type { Sighting, Thread } from "./thread.ts";

export interface Speaker {
  project: Project;
  grant: Grant;
  /** A hash of the request, if it may be a repeat. */
  request?: string;
}

const MAX_COMMENTS = 100_000;
const MAX_REPLIES = 200;
const ID_LENGTH = 12;

/** Checks the words and their speaker. A repeat of a request gets the same id. */
export async function newMessage({ project, grant, request }: Speaker, text: string): Promise<CommentReply> {
  requireCommenter(grant);
  const secret = refusedSecretIn(text, (await project.head()).contract);
  if (secret) {
    throw new CairnError("contract", `The comment holds ${secret}.`, {
      hint: "Leave it out: every member and agent reads comments.",
      violations: [{ path: "", rule: "secrets", detail: `the comment holds ${secret}` }],
    });
  }
  const id = (request ?? randomBytes(ID_LENGTH).toString("hex")).slice(0, ID_LENGTH);
  return { id, author: grant.actor, time: new Date().toISOString(), text };
}

export function begin(speaker: Speaker, message: CommentReply, origin: Sighting): Promise<void> {
  const { id, text, author: actor } = message;
  const { path, seq } = origin;
  return inTurn(speaker, async (store, emit) => {
    if (await store.find(id)) return;
    const number = await emit({ type: "comment.added", actor, subject: id, paths: [path], text });
    // There are never more comments than events, which spares most projects the count.
    if (number > MAX_COMMENTS && (await store.count({ all: true })) >= MAX_COMMENTS) {
      throw new CairnError("invalid", `A project may have ${MAX_COMMENTS} comments.`, {
        hint: "Reply to one, or have an owner run `cairn comment remove ID`.",
      });
    }
    await store.add({ id, path, seq, origin, found: origin, messages: [message], resolved: null }, number);
  });
}

/** Adds `message`, if any, and then leaves the thread open or resolved. A repeat does nothing. */
export function carryOn(
  speaker: Speaker,
  view: ProjectView,
  id: string,
  outcome: "open" | "resolved",
  message?: CommentReply,
): Promise<void> {
  const { grant } = speaker;
  const { actor } = grant;
  requireCommenter(grant);
  return inTurn(speaker, async (store, emit) => {
    const thread = await store.get(id);
    const about = { actor, subject: id, paths: [thread.path] };
    if (outcome === "resolved") requireResolver(view, grant, thread);
    if (message && thread.messages.some((earlier) => earlier.id === message.id)) return;
    if (message && thread.messages.length > MAX_REPLIES) {
      throw new CairnError("invalid", `A comment may have ${MAX_REPLIES} replies.`, {
        hint: "Resolve it without a reply, and add a new comment.",
      });
    }
    if (message) {
      thread.messages.push(message);
      await emit({ type: "comment.replied", ...about, text: message.text });
    }
    if ((outcome === "resolved") !== (thread.resolved !== null)) {
      thread.resolved = outcome === "resolved" ? { by: actor, time: new Date().toISOString() } : null;
      await emit({ type: thread.resolved ? "comment.resolved" : "comment.reopened", ...about });
    }
    await store.saveDiscussion(thread);
  });
}

export function erase(speaker: Speaker, id: string): Promise<void> {
  const { actor, role } = speaker.grant;
  return inTurn(speaker, async (store, emit) => {
    const { path, messages } = await store.get(id);
    if (role !== "owner" && messages.some(({ author }) => actorKey(author) !== actorKey(actor))) {
      throw new CairnError("forbidden", "Only an owner may remove what others have written.", {
        hint: "Resolve the comment instead.",
      });
    }
    await store.remove([id]);
    await emit({ type: "comment.removed", actor, subject: id, paths: [path] });
  });
}

function inTurn(
  { project }: Speaker,
  work: (store: CommentStore, emit: Emit) => Promise<void>,
): Promise<void> {
  return project.cell.events.transact(project.id, (transaction, emit) =>
    work(new CommentStore(transaction, project.id), emit),
  );
}

/** Reviewing is what a reader is invited for. But comments reach other agents, so a read-only agent leaves none. */
function requireCommenter({ actor, role }: Grant): void {
  if (actor.kind === "person" || role !== "read") return;
  throw new CairnError("forbidden", "An agent that may only read cannot write or resolve comments.", {
    hint: "Tell the person whom you work for, or ask for a token with the role write.",
  });
}

function requireResolver(view: ProjectView, grant: Grant, { path, messages: [first] }: Thread): void {
  if (actorKey(first.author) === actorKey(grant.actor) || writeTest(view, grant)(path)) return;
  throw new CairnError(
    "forbidden",
    `Only its author, or someone who may write ${JSON.stringify(path)}, may resolve that comment.`,
    {
      hint: "Reply to it instead.",
    },
  );
}
