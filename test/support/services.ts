import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import pg from "pg";
// It turns off the AWS SDK's warning about Node's version.
import "../../src/storage/aws.ts";
import { lacks } from "./needs.ts";
import { UNPRIVILEGED } from "./other-user.ts";

/** The keys of the local stand-ins for AWS. With them the SDK asks no metadata service. */
export const AWS_ENV = {
  AWS_ACCESS_KEY_ID: "cairn-test",
  AWS_SECRET_ACCESS_KEY: randomBytes(16).toString("hex"),
  AWS_REGION: "us-east-1",
  AWS_EC2_METADATA_DISABLED: "true",
};

const fresh = () => `t${randomBytes(6).toString("hex")}`;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Tries until it stops throwing. */
export async function eventually(attempt, patienceMs = 60_000) {
  for (const deadline = Date.now() + patienceMs; ; await sleep(50)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A real server on loopback, in a folder of its own. It can be stopped and started again. */
class Service {
  dir = mkdtempSync(join(tmpdir(), "cairn-service-"));
  stopSignal = "SIGKILL";

  async start() {
    this.port ??= await freePort();
    this.child = this.launch();
    this.ended = once(this.child, "close");
    await eventually(() => this.ping());
    return this;
  }

  get endpoint() {
    return `http://127.0.0.1:${this.port}`;
  }

  async stop() {
    this.child.kill(this.stopSignal);
    await this.ended;
  }

  async remove() {
    await this.stop();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

export class Postgres extends Service {
  /** An immediate shutdown: the next start must recover as from a crash. */
  stopSignal = "SIGQUIT";
  /** PostgreSQL refuses to run as root. */
  options = { cwd: this.dir, stdio: "ignore", ...UNPRIVILEGED };

  constructor() {
    super();
    if (this.options.uid) chownSync(this.dir, this.options.uid, this.options.gid);
    execFileSync(
      "initdb",
      ["-D", "data", "-U", "cairn", "-A", "trust", "-E", "UTF8", "--no-sync"],
      this.options,
    );
  }

  launch() {
    return spawn(
      "postgres",
      ["-D", "data", "-h", "127.0.0.1", "-p", String(this.port), "-k", "", "-N", "300"],
      this.options,
    );
  }

  ping() {
    return this.query("select 1");
  }

  query(sql) {
    return queryAt(this.url("postgres"), sql);
  }

  url(database) {
    return `postgres://cairn@127.0.0.1:${this.port}/${database}`;
  }

  /** The URL of a new, empty database. */
  async newDatabase() {
    const name = fresh();
    await this.query(`create database ${name}`);
    return this.url(name);
  }
}

/** In transaction mode. It takes turns among a few sessions, so that nothing can rely on getting the same one. */
export class PgBouncer extends Service {
  constructor(postgres, settings = "") {
    super();
    Object.assign(this, { postgres, settings });
    if (UNPRIVILEGED.uid) chownSync(this.dir, UNPRIVILEGED.uid, UNPRIVILEGED.gid);
  }

  launch() {
    const lines = [
      "[databases]",
      `* = host=127.0.0.1 port=${this.postgres.port} user=cairn`,
      "[pgbouncer]",
      "listen_addr = 127.0.0.1",
      `listen_port = ${this.port}`,
      "unix_socket_dir =",
      "auth_type = any",
      "pool_mode = transaction",
      "default_pool_size = 4",
      "server_round_robin = 1",
      this.settings,
    ];
    writeFileSync(join(this.dir, "pgbouncer.ini"), lines.join("\n"));
    return spawn("pgbouncer", ["pgbouncer.ini"], { cwd: this.dir, stdio: "ignore", ...UNPRIVILEGED });
  }

  ping() {
    return queryAt(this.before(this.postgres.url("postgres")), "select 1");
  }

  /** The URL of the same database, by way of this pooler. */
  before(url) {
    return url.replace(`:${this.postgres.port}/`, `:${this.port}/`);
  }
}

export async function queryAt(url, sql) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

export class Minio extends Service {
  launch() {
    const env = {
      PATH: process.env.PATH,
      HOME: this.dir,
      MINIO_ROOT_USER: AWS_ENV.AWS_ACCESS_KEY_ID,
      MINIO_ROOT_PASSWORD: AWS_ENV.AWS_SECRET_ACCESS_KEY,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
    };
    return spawn(
      "minio",
      ["server", join(this.dir, "data"), "--address", `127.0.0.1:${this.port}`, "--quiet"],
      { env, stdio: "ignore" },
    );
  }

  async ping() {
    if (!(await fetch(`${this.endpoint}/minio/health/cluster`)).ok) throw new Error("MinIO is not ready");
  }

  /** The URL of a new, empty bucket. */
  newBucket() {
    return newBucketAt(this.endpoint);
  }
}

/** The interpreter that moto is installed for. A version manager's shim of the same name does not tell. */
function motosPython() {
  const scripts = spawnSync("which", ["-a", "moto_server"], { encoding: "utf8" }).stdout.split("\n");
  return scripts
    .map((script) => script && /^#!(\S*python\S*)/.exec(readFileSync(script, "utf8"))?.[1])
    .find(Boolean);
}

export const lacksMoto = () => lacks(motosPython() ?? "moto");

/** Before a transaction, moto saves the same table once for each of its up to 100 actions. Once is enough. */
const ONE_COPY_EACH = [
  "import copy, types, moto.dynamodb.models as models",
  "memo, transact = {}, models.DynamoDBBackend.transact_write_items",
  "models.copy = types.SimpleNamespace(deepcopy=lambda it: copy.deepcopy(it, memo if isinstance(it, models.Table) else None))",
  "models.DynamoDBBackend.transact_write_items = lambda *args: memo.clear() or transact(*args)",
];

/** A stand-in for DynamoDB. It is atomic only when it serves one request at a time. */
export class Moto extends Service {
  launch() {
    const program = [
      ...ONE_COPY_EACH,
      "from werkzeug.serving import run_simple",
      "from moto.server import DomainDispatcherApplication, create_backend_app",
      `run_simple('127.0.0.1', ${this.port}, DomainDispatcherApplication(create_backend_app), threaded=False)`,
    ];
    return spawn(motosPython(), ["-c", program.join("\n")], {
      env: { PATH: process.env.PATH, ...AWS_ENV },
      stdio: "ignore",
    });
  }

  async ping() {
    await (await fetch(`${this.endpoint}/moto-api/data.json`)).text();
  }

  /** The URL of a table that does not exist yet. */
  newTable() {
    return `dynamodb://${fresh()}?endpoint=${this.endpoint}`;
  }

  /** Its S3 takes any bytes, whatever their checksum. */
  newBucket() {
    return newBucketAt(this.endpoint);
  }
}

async function newBucketAt(endpoint) {
  const credentials = {
    accessKeyId: AWS_ENV.AWS_ACCESS_KEY_ID,
    secretAccessKey: AWS_ENV.AWS_SECRET_ACCESS_KEY,
  };
  const Bucket = fresh();
  const url = `s3://${Bucket}/cairn?endpoint=${endpoint}`;
  const client = new S3Client({ endpoint, region: AWS_ENV.AWS_REGION, credentials, forcePathStyle: true });
  await eventually(() => client.send(new CreateBucketCommand({ Bucket })));
  return url;
}
