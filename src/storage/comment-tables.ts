import type { ProjectEvent } from "../model/schemas/events.ts";

type Json = string;
/** Milliseconds since 1970. */
type Instant = number;

/** A cell's events, comments and labels. Unlike an index, they cannot be made again. */
export interface CommentTables {
  /** The number of the project's newest event. Whoever records the next locks this row. */
  event_counts: { project: string; number: number };
  events: {
    project: string;
    number: number;
    type: ProjectEvent["type"];
    time: Instant;
    actor: Json;
    subject: string;
    details: Json;
  };
  labels: { project: string; name_key: string; name: string; seq: number; actor: Json; time: Instant };
  comments: {
    project: string;
    id: string;
    /** That of the event that began it. */
    number: number;
    /** The file's name as of the change `seq`. */
    path: string;
    seq: number;
    is_open: 0 | 1;
    /** The `actorKey` and the time of its last words. */
    last_author: string;
    last_time: Instant;
    /** The length of `details`. */
    size: number;
    /** What was said, and where. */
    details: Json;
    /** Where it was last found. Any reader may update this. */
    tracking: Json;
  };
}
