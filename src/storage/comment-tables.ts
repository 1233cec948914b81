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
}
