import { z } from "zod";
import type { Role } from "../model/access.ts";
import type { WithSeqs } from "../model/moment.ts";

export const API = "/api/v1";
export const PROJECT = `${API}/projects/{project}`;

/** One operation of the HTTP API. Its route, its SDK method, OpenAPI and the references are derived from this. */
export interface Endpoint {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** `{name}` is one segment. `{path}` is all the rest, slashes included. */
  path: string;
  /** Who may call it: anyone, the holder of any token, or someone with this role in the project. */
  needs: "nothing" | "token" | Role;
  /** Which server role answers it. By default `git` if it needs a role, `control` for a token, and otherwise `any`. */
  servedBy?: "control" | "git" | "any";
  summary: string;
  description?: string;
  query?: z.ZodObject;
  /** For an address whose query others write. Any other endpoint refuses a parameter that `query` lacks. */
  takesAnyQuery?: true;
  body?: z.ZodType;
  /** Its body is a file's bytes, which the handler reads as a stream. */
  takesBytes?: true;
  /** By default 1 MiB. */
  maxBodyBytes?: number;
  /** A schema for JSON, or a media type. */
  reply: z.ZodType | string;
  /** The status of a successful JSON reply; by default 200. */
  status?: number;
  /** The media type of a reply that has a schema, where it is not plain JSON. */
  replyType?: string;
  /** Headers of a successful reply that hold a whole number, with their meanings. */
  replyCounts?: Record<string, string>;
  /** Media types that it may give besides `reply` and errors, by status. */
  otherReplies?: Record<string, string>;
  /**
   * Why a proxy may send it to a second replica, as it may any GET. `safe`: running it twice does no harm.
   * `by-key`: its handler recognises a repeat by the `Idempotency-Key` header.
   */
  repeat?: "safe" | "by-key";
  /** Overrides the default of `storesReply`. */
  storesReply?: boolean;
  /** Lets a repeat run it again after a crash that left no stored reply. By default that repeat is refused. */
  mayRerun?: true;
  /**
   * How the SDK retries it. `with-key` sends an `Idempotency-Key`, and is the default for a POST that is not `safe`.
   * `plain` just sends it again, and is the default otherwise. `never` gives up if the first try may have arrived.
   */
  retry?: "with-key" | "plain" | "never";
  /** The SDK method to derive, such as `project.grep`. It takes the path's parameters, then the body or query. */
  sdk?: `${"cairn" | "project"}.${string}`;
}

/** Endpoints by name. The name ties an endpoint to its handler and to the SDK's `call`. */
export type Endpoints = Record<string, Endpoint>;

/** The `{names}` in a path, in order. */
export type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? [Name, ...ParamNames<Rest>]
  : [];

export type Params<E extends Endpoint> = Record<ParamNames<E["path"]>[number], string>;

/** The JSON of an endpoint's reply. An empty object counts as no result. */
export type ReplyData<E extends Endpoint> =
  E["reply"] extends z.ZodType<infer Data> ? VoidIfEmpty<Data> : never;
// biome-ignore lint/suspicious/noConfusingVoidType: it is the return type of handlers and of SDK methods
type VoidIfEmpty<Data> = Data extends Record<string, never> ? void : Data;

export const IdempotencyKey = z.string().min(1).max(255);

/** For an endpoint that sends a stored file, and honours `Range`. */
export const FILE_REPLY = {
  reply: "application/octet-stream",
  otherReplies: { 416: "application/octet-stream" },
} as const;

/** Whether the server stores the reply, to give it again to a repeat with the same `Idempotency-Key`. */
export function storesReply(endpoint: Endpoint): boolean {
  const { needs, method, repeat } = endpoint;
  return endpoint.storesReply ?? (needs !== "nothing" && method !== "GET" && !repeat);
}

/** The query of an endpoint, once it has been checked. */
export type Query<E extends Endpoint> = WithSeqs<z.output<E["query"]>>;
