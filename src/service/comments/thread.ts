import { type Place, withPlainSpaces } from "../../merge/places/place.ts";
import type { Actor } from "../../model/access.ts";
import { clipped } from "../../model/describe.ts";
import type { Comment, CommentReply } from "../../model/schemas/comments.ts";
import type { Tables } from "../../storage/tables.ts";

/** A place in one version of a file. */
export interface Sighting {
  seq: number;
  path: string;
  /** The file's blob. */
  oid: string;
  /** Set if the place is in parsed text, and names that text. */
  textId?: string;
  place: Place;
}

/** What has been worked out about a thread's place. It can be worked out again from the origin while history is kept. */
export interface Tracking {
  /** Where it was last found. It is followed on from there, so an undo brings a lost place back. */
  found: Sighting;
  /** The version in which it was last looked for in vain. */
  lostIn?: string;
}

export interface Thread extends Tracking {
  id: string;
  /** The file's name as of the change `seq`. */
  path: string;
  seq: number;
  origin: Sighting;
  /** The comment itself, and then its replies. */
  messages: [CommentReply, ...CommentReply[]];
  resolved: { by: Actor; time: string } | null;
}

/** A thread, and whether `found` holds at the head. */
export interface Placed extends Thread {
  state: "found" | "gone" | "pending";
}

const BRIEF_LENGTH = 300;

export function threadOf({ id, path, seq, ...row }: Tables["comments"]): Thread {
  return { id, path, seq, ...JSON.parse(row.details), ...JSON.parse(row.tracking) };
}

export function toComment({ id, path, origin, found, messages, resolved, state }: Placed): Comment {
  const [{ text, author, time }, ...replies] = messages;
  const place = state === "found" ? found.place : undefined;
  const quote = origin.place.text ?? null;
  const isEdited = place?.isEdited && withPlainSpaces(place.text ?? "") !== withPlainSpaces(quote ?? "");
  return {
    id,
    path,
    place: isEdited ? "edited" : state,
    line: place?.line ?? null,
    page: place?.page ?? null,
    cell: place?.cell ?? null,
    quote,
    now: isEdited ? place?.text : undefined,
    at: origin.seq,
    text,
    author,
    time,
    replies,
    resolved,
  };
}

export function inBrief({ quote, now, text, replies, ...comment }: Comment): Comment {
  return {
    ...comment,
    quote: quote && clipped(quote, BRIEF_LENGTH / 3),
    now: now && clipped(now, BRIEF_LENGTH / 3),
    text: clipped(text, BRIEF_LENGTH),
    replies: replies.slice(-1).map((reply) => ({ ...reply, text: clipped(reply.text, BRIEF_LENGTH) })),
  };
}
