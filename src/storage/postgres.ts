import {
  type Dialect,
  type Kysely,
  PostgresAdapter,
  PostgresDialect,
  type PostgresPoolClient,
  sql,
} from "kysely";
import pg from "pg";
import { CairnError, unavailable } from "../model/errors.ts";
import { waysToConnect } from "./postgres-tls.ts";

const { INT8, NUMERIC } = pg.types.builtins;
/** Class 08 is the connection, 40 a transaction that lost, 53 a lack of resources and 57 an operator or a time-out. */
const PASSING_FAILURE = /^(08|40|53|57|25P03|55P03|E[A-Z_]+$)/;
const BEGIN = /^(begin|start transaction)\b[^;]*/i;

const POOL: pg.PoolConfig = {
  connectionTimeoutMillis: 5000,
  query_timeout: 120_000,
  keepAlive: true,
  types: {
    getTypeParser: (type) => (type === INT8 || type === NUMERIC ? Number : pg.types.getTypeParser(type)),
  },
};

/** Works directly, and behind a pooler such as PgBouncer, where each transaction may get another session. */
export function postgresDialect(url: string, schema: string): Dialect {
  const settings = [
    `search_path = ${schema}`,
    "synchronous_commit = on",
    // A replica that freezes inside a transaction must not keep a project's head locked.
    "idle_in_transaction_session_timeout = 4000",
  ];
  const set = (scope: string) => settings.map((setting) => `set ${scope} ${setting}`).join("; ");
  const clients = new WeakMap<pg.ClientBase, PostgresPoolClient>();
  const onConnect = async (connected: pg.ClientBase) => {
    // A connection that dies is replaced, and whoever was using it is told through their query.
    const client = connected.on("error", () => {}) as pg.PoolClient;
    const isDirect = await hasOwnSession(client);
    if (isDirect) await client.query(set("session"));
    clients.set(client, forKysely(client, isDirect ? undefined : set("local")));
  };
  const pools = waysToConnect(url).map((way) =>
    new pg.Pool({ ...POOL, ...way, onConnect }).on("error", () => {}),
  );
  const dialect = new PostgresDialect({
    pool: {
      connect: async () => clients.get(await connectToAny(pools).catch(rethrow)) as PostgresPoolClient,
      end: async () => void (await Promise.all(pools.map((pool) => pool.end()))),
    },
  });
  return Object.assign(dialect, { createAdapter: () => new TransactionLockAdapter() });
}

/** The second way is for when the server refuses the first. While it has connections, the first is not tried again. */
async function connectToAny([first, second]: pg.Pool[]): Promise<pg.PoolClient> {
  if (second?.totalCount) return second.connect();
  return (first as pg.Pool).connect().catch((refusal) => {
    const isAway = refusal.syscall || /timeout/.test(refusal.message) || /^5[37]/.test(refusal.code);
    if (!second || isAway) throw refusal;
    return second.connect().catch((error) => {
      if (error.message !== refusal.message) error.message = `${refusal.message}; then: ${error.message}`;
      throw error;
    });
  });
}

/** A pooler makes up the process id that it gives a client at the start. */
async function hasOwnSession(client: pg.ClientBase & { processID?: number }): Promise<boolean> {
  return (await client.query("select pg_backend_pid() as id")).rows[0].id === client.processID;
}

/** With `setLocal`, every statement runs in a transaction that begins with it. */
function forKysely(client: pg.PoolClient, setLocal?: string): PostgresPoolClient {
  let isBroken = false;
  const run = async (text: string, values: unknown[]) => {
    if (!setLocal || client.getTransactionStatus() !== "I") return client.query(text, values);
    if (BEGIN.test(text)) return client.query(text.replace(BEGIN, `$&; ${setLocal}`));
    try {
      await client.query(`begin; ${setLocal}`);
      const result = await client.query(text, values);
      await client.query("commit");
      return result;
    } catch (error) {
      await client.query("rollback").catch(() => {
        isBroken = true;
      });
      throw error;
    }
  };
  return {
    query: (text: string, values: unknown[]) => run(text, values).catch(rethrow),
    // Whoever got a connection in the middle of a transaction would write what is never committed.
    release: (discard?: boolean) =>
      client.release(discard || isBroken || client.getTransactionStatus() !== "I"),
  } as unknown as PostgresPoolClient;
}

/** Kysely's own lock belongs to the session, which a pooler would keep, locked, for its next client. */
class TransactionLockAdapter extends PostgresAdapter {
  /** The migrator's `begin` then changes nothing, and its `commit` ends the lock. The number is Kysely's. */
  override async acquireMigrationLock(database: Kysely<unknown>): Promise<void> {
    await sql`begin; select pg_advisory_xact_lock(3853314791062309107)`.execute(database);
  }

  override async releaseMigrationLock(database: Kysely<unknown>): Promise<void> {
    await sql`rollback`.execute(database);
  }
}

/** An error without a code comes from the driver itself, and is about the connection. */
function rethrow(cause: Error & { code?: string }): never {
  if (cause.code === "22021")
    throw new CairnError("invalid", "A name holds a NUL.", { hint: "Leave it out.", cause });
  if (cause.code !== undefined && !PASSING_FAILURE.test(cause.code)) throw cause;
  throw unavailable("The database cannot be reached.", { cause });
}
