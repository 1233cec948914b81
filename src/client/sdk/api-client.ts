import type { z } from "zod";
import type { Endpoint, ParamNames, Params, PROJECT, ReplyData } from "../../api/endpoint.ts";
import type { ENDPOINTS } from "../../api/index.ts";
import { hasCode } from "../../model/errors.ts";
import type { Moment } from "../../model/moment.ts";
import generated from "./endpoints.json" with { type: "json" };
import type { ApiRequest, Connection } from "./http/connection.ts";

type Table = typeof ENDPOINTS;
export type EndpointName = keyof Table;

/** What the SDK needs of an endpoint at run time. `npm run docs` writes these from the table in `src/api`. */
interface EndpointSummary {
  method: string;
  /** `~` stands for `PROJECT_PATH`, which most paths start with. That keeps the bundle for browsers small. */
  path: string;
  retry?: string;
  sdk?: string;
  input?: string;
  returnsNothing?: boolean;
}

const PROJECT_PATH: typeof PROJECT = "/api/v1/projects/{project}";
const SUMMARIES: Record<EndpointName, EndpointSummary> = generated;

export interface CallOptions {
  /** The idempotency key, where the endpoint takes one; by default a random one. */
  id?: string;
  signal?: AbortSignal;
}

/** A query string holds only text, but callers give numbers and booleans as such. */
type QueryOf<Given, Parsed> = {
  [Key in keyof Given]: Typed<Parsed[Key & keyof Parsed]>;
};
type Typed<Value> = Value extends Moment ? string : Extract<Value, number | boolean | string>;
type Query<E extends Endpoint> = QueryOf<z.input<E["query"]>, z.output<E["query"]>>;

interface InputOf<E extends Endpoint> extends CallOptions, Pick<ApiRequest, "headers" | "onUncertain"> {
  params?: Partial<Params<E>>;
  query?: Query<E>;
  body?: z.input<E["body"]>;
}
export type CallInput<Name extends EndpointName> = InputOf<Table[Name]>;

/** Calls the endpoints of `src/api` by name, with their types. */
export class ApiClient {
  /** `params` go into the path of every call. */
  constructor(
    readonly connection: Connection,
    private readonly params: { project?: string } = {},
  ) {}

  /** @example await project.call("fork", { body: { name: "copy" } }); */
  async call<Name extends EndpointName>(
    name: Name,
    input?: CallInput<Name>,
  ): Promise<ReplyData<Table[Name]>> {
    const { method, returnsNothing } = SUMMARIES[name];
    let mayHaveRun = false;
    const onUncertain = () => {
      mayHaveRun = true;
    };
    const reply = await this.connection
      .json({ ...this.requestFor(name, input), onUncertain })
      .catch((error) => {
        // If a retried deletion finds nothing, the try whose reply was lost has worked.
        if (!(method === "DELETE" && mayHaveRun && hasCode(error, "not-found"))) throw error;
      });
    return (returnsNothing ? undefined : reply) as ReplyData<Table[Name]>;
  }

  /** The request that `call` would send. Give it to `connection.request` for a reply that is not JSON. */
  requestFor<Name extends EndpointName>(name: Name, input: CallInput<Name> = {}): ApiRequest {
    const { method, path, retry, input: inputKind } = SUMMARIES[name];
    const { params, query, body, id, headers, signal, onUncertain } = input;
    const values: Partial<Record<string, string>> = { ...this.params, ...params };
    return {
      method,
      path: path
        .replace("~", PROJECT_PATH)
        .replace(/\{(\w+)\}/g, (_, key) => encodeParam(key, values[key] ?? "")),
      query: query as ApiRequest["query"],
      json: inputKind === "body" ? (body ?? {}) : undefined,
      headers: retry === "with-key" ? { ...headers, "idempotency-key": id ?? randomKey() } : headers,
      once: retry === "never",
      signal,
      onUncertain,
    };
  }
}

function encodeParam(key: string, value: string): string {
  return key === "path" ? value.split("/").map(encodeURIComponent).join("/") : encodeURIComponent(value);
}

/** Pages served over plain HTTP have no `crypto.randomUUID`. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

type Strings<Names> = { [Index in keyof Names]: string };
type PathArguments<Path> = Strings<ParamNames<Path extends `${typeof PROJECT}${infer Rest}` ? Rest : Path>>;
type Argument<Value> = Partial<Value> extends Value ? [input?: Value] : [input: Value];
type InputArgument<E extends Endpoint> = E extends { body: object }
  ? Argument<z.input<E["body"]>>
  : E extends { query: object }
    ? Argument<Query<E>>
    : [];
type Method<E extends Endpoint> = (
  ...args: [...PathArguments<E["path"]>, ...InputArgument<E>, options?: CallOptions]
) => Promise<ReplyData<E>>;

/** `grep` for the owner `project` and `sdk: "project.grep"`. */
type MethodName<E, Owner extends string> = E extends { sdk: `${Owner}.${infer Name}` }
  ? Exclude<Name, `${string}.${string}`>
  : never;

export type DerivedClass<Owner extends string> = new (
  ...args: ConstructorParameters<typeof ApiClient>
) => ApiClient & { [Name in EndpointName as MethodName<Table[Name], Owner>]: Method<Table[Name]> };

/** A base class that has a method for each endpoint whose `sdk` is `OWNER.METHOD`. */
export function withMethodsOf<Owner extends string>(owner: Owner): DerivedClass<Owner> {
  class Derived extends ApiClient {}
  for (const [name, { path, input, sdk = "" }] of Object.entries(SUMMARIES)) {
    const dot = sdk.lastIndexOf(".");
    if (sdk.slice(0, dot) !== owner) continue;
    function method(this: ApiClient, ...args: unknown[]) {
      const names = path.replace("{project}", "").match(/(?<=\{)\w+/g) ?? [];
      const params = Object.fromEntries(names.map((key) => [key, args.shift()]));
      const given = input && { [input]: args.shift() };
      const { id, signal }: CallOptions = args.shift() ?? {};
      return this.call(name as EndpointName, { params, ...given, id, signal });
    }
    Object.assign(Derived.prototype, { [sdk.slice(dot + 1)]: method });
  }
  return Derived as DerivedClass<Owner>;
}
