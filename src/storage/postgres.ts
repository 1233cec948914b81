import { type DatabaseConnection, type Dialect, type Driver, PostgresDialect } from "kysely";
import pg from "pg";
import { CairnError, unavailable } from "../model/errors.ts";

const { INT8, NUMERIC } = pg.types.builtins;
/** Class 08 is the connection, 40 a transaction that lost, 53 a lack of resources and 57 an operator or a time-out. */
const PASSING_FAILURE = /^(08|40|53|57|25P03|55P03|E[A-Z_]+$)/;

export function postgresDialect(url: string, schema: string): Dialect {
  const settings = [
    `search_path=${schema}`,
    "synchronous_commit=on",
    // A replica that freezes inside a transaction must not keep a project's head locked.
    "idle_in_transaction_session_timeout=4000",
  ];
  const pool = new pg.Pool({
    connectionString: url,
    options: settings.map((setting) => `-c ${setting}`).join(" "),
    connectionTimeoutMillis: 5000,
    query_timeout: 120_000,
    keepAlive: true,
    types: {
      getTypeParser: (type) => (type === INT8 || type === NUMERIC ? Number : pg.types.getTypeParser(type)),
    },
  });
  // A connection that dies is replaced, and whoever was using it is told through their query.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const dialect = new PostgresDialect({ pool });
  const driver = withTypedErrors(dialect.createDriver());
  return Object.assign(dialect, { createDriver: () => driver });
}

function withTypedErrors(driver: Driver): Driver {
  const acquire = driver.acquireConnection.bind(driver);
  const wrapped = new WeakSet<DatabaseConnection>();
  driver.acquireConnection = async () => {
    const connection = await acquire().catch(rethrow);
    if (wrapped.has(connection)) return connection;
    const execute = connection.executeQuery.bind(connection);
    connection.executeQuery = (query) => execute<never>(query).catch(rethrow);
    wrapped.add(connection);
    return connection;
  };
  return driver;
}

/** An error without a code comes from the driver itself, and is about the connection. */
function rethrow(cause: Error & { code?: string }): never {
  if (cause.code === "22021")
    throw new CairnError("invalid", "A name holds a NUL.", { hint: "Leave it out.", cause });
  if (cause.code !== undefined && !PASSING_FAILURE.test(cause.code)) throw cause;
  throw unavailable("The database cannot be reached.", { cause });
}
