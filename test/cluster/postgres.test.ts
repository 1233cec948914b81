import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Migrator, sql } from "kysely";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { connectTo, openDatabase } from "../../src/storage/database.ts";
import { MIGRATIONS } from "../../src/storage/migrations/index.ts";
import { tlsWarning } from "../../src/storage/postgres-tls.ts";
import { lacks } from "../support/needs.ts";
import { TestServer, textOf } from "../support/server.ts";
import { eventually, PgBouncer, Postgres, queryAt } from "../support/services.ts";

const SETTINGS = `select current_setting('search_path') as path, current_setting('synchronous_commit') as sync,
  current_setting('idle_in_transaction_session_timeout') as idle`;
const OURS = [{ path: "cairn", sync: "on", idle: "4s" }];

test("a chosen sslmode that checks less than the first release did gets a warning", () => {
  for (const mode of ["allow", "prefer", "require", "verify-ca"]) {
    expect(tlsWarning(`postgres://db/cairn?sslmode=${mode}`, {})).toContain("set sslmode=verify-full");
    expect(tlsWarning("postgres://db/cairn", { PGSSLMODE: mode })).toContain(`sslmode=${mode}`);
  }
  for (const query of ["", "sslmode=disable", "sslmode=verify-full", "ssl=true", "sslrootcert=ca.crt"])
    expect(tlsWarning(`postgres://db/cairn?${query}`, {})).toBeUndefined();
});

describe.skipIf(lacks("postgres") || lacks("pgbouncer") || lacks("openssl"))("PostgreSQL", () => {
  let postgres: Postgres;
  let pooler: PgBouncer;
  beforeAll(async () => {
    postgres = await new Postgres().start();
    pooler = await new PgBouncer(postgres).start();
    vi.stubEnv("HOME", postgres.dir);
    await postgres.query("alter role cairn set synchronous_commit = off");
  });
  afterAll(async () => {
    vi.unstubAllEnvs();
    await pooler.remove();
    await postgres.remove();
  });

  const rowsOf = async (database, text) => (await sql.raw(text).execute(database)).rows;

  test.for(["directly", "behind PgBouncer"])("%s, every statement has Cairn's settings", async (way) => {
    const direct = await postgres.newDatabase();
    const url = way === "directly" ? `${direct}?options=-c%20work_mem%3D5MB` : pooler.before(direct);
    const opened = await Promise.all([1, 2, 3].map(() => openDatabase(url)));
    onTestFinished(() => Promise.all(opened.map((database) => database.destroy())));
    const [database] = opened;
    for (let turn = 0; turn < 8; turn++) {
      await expect(rowsOf(database, "select 1 / 0")).rejects.toThrow("division by zero");
      expect(await rowsOf(database, SETTINGS)).toEqual(OURS);
      expect(await database.transaction().execute((inside) => rowsOf(inside, SETTINGS))).toEqual(OURS);
      // The pooler's other clients get the same sessions, and must find them as they were.
      expect((await queryAt(url, SETTINGS)).rows).toMatchObject([{ sync: "off", idle: "0" }]);
    }
    expect((await postgres.query("select from pg_locks where locktype = 'advisory'")).rowCount).toBe(0);
  });

  test("behind PgBouncer, a server takes changes, outlives the pooler, and is backed up and restored", async () => {
    const [db, restored] = [await postgres.newDatabase(), await postgres.newDatabase()].map((url) =>
      pooler.before(url),
    );
    const server = await TestServer.start({ args: ["--db", `${db}?sslmode=prefer`] });
    onTestFinished(() => server.remove());
    await eventually(
      () => expect(server.log).toMatch(/"--db".*sslmode=prefer may connect without TLS/),
      5000,
    );
    const project = await server.project({ "log.md": "" });
    const lines = Array.from({ length: 20 }, (_, index) => `line ${index}`);
    await Promise.all(
      lines.map((line) =>
        project.commit({ message: "Add", files: [{ path: "log.md", append: `${line}\n` }] }),
      ),
    );
    await pooler.stop();
    await Promise.all([project.write("late.md", "late"), pooler.start()]);

    const [backup, data] = ["backup", "restored"].map((name) => join(server.sandbox.dir, name));
    await server.admin.ok(["backup", backup, "--data", server.data, "--db", db]);
    await server.admin.ok(["backup", "restore", backup, "--data", data, "--db", restored, "--newer", db]);
    const copy = new TestServer(server.sandbox, data);
    await copy.serve({ args: ["--db", restored] });
    onTestFinished(() => copy.stop());
    const copied = copy.user(server.adminToken).sdk.project(project.name);
    expect((await textOf(copied, "log.md")).trim().split("\n").sort()).toEqual(lines.sort());
    expect(await textOf(copied, "late.md")).toBe("late");
  });

  test("tables that the first release made outside Cairn's schema are moved there, and no others", async () => {
    const url = await postgres.newDatabase();
    const db = await connectTo(url, "public");
    const provider = { getMigrations: async () => MIGRATIONS };
    await new Migrator({ db, provider, migrationTableSchema: "cairn" }).migrateTo("011-storage-mark");
    await db.destroy();
    await queryAt(url, "create table public.invoices (id int); insert into signing_keys values (7, 'b')");
    const opened = await openDatabase(url);
    onTestFinished(() => opened.destroy());
    expect(await rowsOf(opened, "select id from signing_keys")).toEqual([{ id: 7 }]);
    const { rows } = await queryAt(url, "select tablename from pg_tables where schemaname = 'public'");
    expect(rows).toEqual([{ tablename: "invoices" }]);
  });

  /** "tls", "plain", or why there is no connection. */
  async function outcome(query, { user = "cairn", host = "127.0.0.1" } = {}) {
    const files = query.replaceAll(/=(\w+\.(crt|key))/g, `=${postgres.dir}/$1`);
    try {
      const database = await connectTo(`postgres://${user}@${host}:${postgres.port}/postgres?${files}`);
      const [{ ssl }] = await rowsOf(
        database,
        "select ssl from pg_stat_ssl where pid = pg_backend_pid()",
      ).finally(() => database.destroy());
      return ssl ? "tls" : "plain";
    } catch (error) {
      return (error.cause ?? error).message;
    }
  }

  test("without TLS, only the modes that allow plain text connect", async () => {
    for (const query of ["", "sslmode=disable", "sslmode=allow", "sslmode=prefer"])
      expect(await outcome(query)).toBe("plain");
    for (const query of ["sslmode=require", "sslmode=verify-full", "ssl=true"])
      expect(await outcome(query)).toMatch(/does not support SSL/);
  });

  describe("with TLS", () => {
    beforeAll(async () => {
      const certify = (name, subject, ...flags) =>
        execFileSync(
          "openssl",
          [
            ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"],
            ...["-subj", `/CN=${subject}`, "-keyout", `${name}.key`, "-out", `${name}.crt`, ...flags],
          ],
          postgres.options,
        );
      const signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
      for (const name of ["ca", "other"]) certify(name, name);
      certify("data/server", "localhost", ...signed, "-addext", "subjectAltName=DNS:localhost");
      certify("client", "certified", ...signed);
      const rules = [
        "host all cairn all trust",
        "hostssl all only_tls all trust",
        "hostnossl all only_plain all trust",
        "hostssl all certified all cert",
      ];
      writeFileSync(join(postgres.dir, "data/pg_hba.conf"), rules.join("\n"));
      for (const statement of [
        ...["only_tls", "only_plain", "certified"].map((role) => `create role ${role} login`),
        "alter system set ssl_ca_file = '../ca.crt'",
        "alter system set ssl = on",
        "select pg_reload_conf()",
      ])
        await postgres.query(statement);
      await eventually(async () => expect(await outcome("sslmode=require")).toBe("tls"));
    });

    const UNKNOWN_ISSUER = /self-signed certificate|unable to verify/;
    test.for([
      ["", {}, /^tls/],
      ["sslmode=disable", {}, /^plain/],
      ["sslmode=disable", { user: "only_tls" }, /no pg_hba.conf entry/],
      ["sslmode=allow", {}, /^plain/],
      ["sslmode=allow", { user: "only_tls" }, /^tls/],
      ["sslmode=prefer", {}, /^tls/],
      ["sslmode=prefer", { user: "only_plain" }, /^plain/],
      ["sslmode=prefer&sslrootcert=other.crt", {}, /^plain/],
      ["sslmode=require", {}, /^tls/],
      ["sslmode=require", { user: "only_plain" }, /no pg_hba.conf entry/],
      ["sslmode=require&sslrootcert=ca.crt", {}, /^tls/],
      ["sslmode=require&sslrootcert=other.crt", {}, UNKNOWN_ISSUER],
      ["sslmode=verify-ca&sslrootcert=ca.crt", {}, /^tls/],
      ["sslmode=verify-ca&sslrootcert=other.crt", {}, UNKNOWN_ISSUER],
      ["sslmode=verify-ca", {}, /cannot check the server against public authorities/],
      ["sslmode=verify-full&sslrootcert=ca.crt", { host: "localhost" }, /^tls/],
      ["sslmode=verify-full&sslrootcert=ca.crt", {}, /does not match certificate/],
      ["sslmode=verify-full", { host: "localhost" }, UNKNOWN_ISSUER],
      ["sslrootcert=system", { host: "localhost" }, UNKNOWN_ISSUER],
      ["sslrootcert=ca.crt", {}, /does not match certificate/],
      ["sslmode=require&sslcert=client.crt&sslkey=client.key", { user: "certified" }, /^tls/],
      ["sslmode=require", { user: "certified" }, /requires a valid client certificate/],
      ["sslmode=require&sslrootcert=none.crt", {}, /sslrootcert names no file/],
      ["sslmode=requir", {}, /sslmode names no mode/],
    ])("%j, %j: %s", async ([query, options, expected]) => {
      expect(await outcome(query, options)).toMatch(expected);
    });

    test("libpq's variables count, below the URL", async () => {
      vi.stubEnv("PGSSLMODE", "verify-ca");
      vi.stubEnv("PGSSLROOTCERT", join(postgres.dir, "other.crt"));
      expect(await outcome("")).toMatch(UNKNOWN_ISSUER);
      expect([await outcome("sslrootcert=ca.crt"), await outcome("sslmode=disable")]).toEqual([
        "tls",
        "plain",
      ]);
    });
  });
});
