import type { z } from "zod";
import {
  type Endpoint,
  type Endpoints,
  type Params,
  type Query,
  type ReplyData,
  storesReply,
} from "../../api/endpoint.ts";
import type { WithSeqs } from "../../model/moment.ts";
import { type Authorized, type AuthorizedFor, authorize, servedBy } from "./authorize.ts";
import { readQuery } from "./body.ts";
import { answerOnce, repeatable } from "./idempotency.ts";
import { Reply } from "./reply.ts";
import type { RequestContext } from "./request-context.ts";

/** What a handler is given: the request with its input checked, and who sent it. */
export type Call<E extends Endpoint> = RequestContext<Params<E>> &
  AuthorizedFor<E> & { query: Query<E>; body: WithSeqs<z.output<E["body"]>> };

/** A handler returns the data of its endpoint's schema, or a `Reply` for other bytes or headers. */
type Result<E extends Endpoint> = Reply | ReplyData<E>;

type Handler<E extends Endpoint> = (call: Call<E>) => Result<E> | Promise<Result<E>>;

/** An endpoint with its handler. */
export interface Route extends Endpoint {
  run(context: RequestContext): Promise<Reply>;
}

const DEFAULT_MAX_BODY_BYTES = 1024 ** 2;

/** Gives each endpoint the handler of the same name. A missing handler, or a wrong reply, is a type error. */
export function routesOf<Table extends Endpoints>(
  endpoints: Table,
  handlers: { [Name in keyof Table]: Handler<Table[Name]> },
): Route[] {
  return Object.keys(endpoints).map((name: keyof Table) => route(endpoints[name], handlers[name]));
}

/** Access is checked before any of the body is read. */
export function route<const E extends Endpoint>(endpoint: E, handler: Handler<E>): Route {
  const run = async (context: RequestContext) => {
    const { parts, message } = context;
    const authorized: Authorized = await authorize(endpoint, context);
    const query = endpoint.takesAnyQuery ? undefined : readQuery(message.url ?? "", endpoint.query);
    const answer = (body: unknown) => {
      const handle = async () => {
        const withSeqs = (input: unknown) =>
          authorized.project ? parts.moments.resolve(authorized.project, input) : input;
        const input = { query: await withSeqs(query), body: await withSeqs(body) };
        const result = await handler({ ...context, ...authorized, ...input } as Call<E>);
        return result instanceof Reply ? result : Reply.json(result, endpoint.status, endpoint.replyType);
      };
      // A body without a schema is a stream, which can be read only once.
      const isRead = endpoint.method === "GET" || (endpoint.repeat === "safe" && endpoint.body);
      if (isRead && authorized.project) return authorized.project.retryAfterPurge(handle);
      // A replica never sees the token, only its id. On a public endpoint the secret is in the body.
      const sender = endpoint.needs === "nothing" ? "" : authorized.grant?.tokenId;
      const request = storesReply(endpoint) && repeatable(message, body, sender);
      return request ? answerOnce(parts.control.answers, request, handle, endpoint.mayRerun) : handle();
    };
    if (!endpoint.body) return answer(undefined);
    const maxBytes = endpoint.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES;
    return parts.bodies.withJson(context, maxBytes, endpoint.body, answer);
  };
  return { ...endpoint, servedBy: servedBy(endpoint), run };
}
