// `sslmode` and its files, as libpq reads them. The driver alone takes every mode for verify-full, and never falls back.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import type { ClientConfig } from "pg";
import { CairnError } from "../model/errors.ts";

/** Whether each mode's first try uses TLS, and its second. */
const MODES: Record<string, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  "verify-ca": [true],
  "verify-full": [true],
};

/** The driver's own words for a mode. */
const ALIASES: Record<string, string> = {
  true: "verify-full",
  1: "verify-full",
  false: "disable",
  0: "disable",
  "no-verify": "require",
};

/** Where each mode falls short of verify-full. */
const GAPS: Record<string, string> = {
  allow: "may connect without TLS",
  prefer: "may connect without TLS",
  require: "does not check the server's name, nor its certificate unless there is a root certificate",
  "verify-ca": "does not check the server's name",
};

/** A warning for a mode that was chosen, and protects less than verify-full. Cairn 0.1.0 took each of them for that. */
export function tlsWarning(url: string, env = process.env): string | undefined {
  const mode = chosenMode(partsOf(url).query, env) ?? "";
  if (!Object.hasOwn(GAPS, mode)) return undefined;
  return `The database's sslmode=${mode} ${GAPS[mode]}. For the full check, which Cairn 0.1.0 made in this mode, set sslmode=verify-full.`;
}

/** The ways to connect to a `postgres://` URL, in the order in which to try them. */
export function waysToConnect(url: string, env = process.env): ClientConfig[] {
  const { address, query } = partsOf(url);
  const setting = (name: string) => query.get(name) || env[`PG${name.toUpperCase()}`] || undefined;
  const namesFiles = ["sslrootcert", "sslcert", "sslnegotiation"].some(setting);
  const named = chosenMode(query, env) || (namesFiles ? "verify-full" : "prefer");
  const mode = Object.hasOwn(ALIASES, named) ? (ALIASES[named] as string) : named;
  if (!Object.hasOwn(MODES, mode))
    throw misconfigured("sslmode names no mode.", `Use one of ${Object.keys(MODES).join(", ")}.`);
  const rest = new URLSearchParams([...query].filter(([name]) => !name.startsWith("ssl")));
  const connectionString = rest.size > 0 ? `${address}?${rest}` : address;
  const isSocket = query.get("host")?.startsWith("/") || /[/@]%2f/i.test(address);
  const sslnegotiation = setting("sslnegotiation") as ClientConfig["sslnegotiation"];
  return (isSocket ? [false] : (MODES[mode] as boolean[])).map((usesTls) =>
    usesTls
      ? { connectionString, ssl: tlsOptions(mode, setting, env), sslnegotiation }
      : { connectionString, ssl: false, sslnegotiation: "postgres" },
  );
}

/** `URL` refuses some addresses that the driver takes, such as one with a user but no host. */
function partsOf(url: string) {
  const [address = "", search] = url.split(/\?(.*)/s);
  return { address, query: new URLSearchParams(search) };
}

function chosenMode(query: URLSearchParams, env: NodeJS.ProcessEnv): string | undefined {
  return query.get("sslmode") || query.get("ssl") || env.PGSSLMODE;
}

function tlsOptions(
  mode: string,
  setting: (name: string) => string | undefined,
  env: NodeJS.ProcessEnv,
): ConnectionOptions {
  const read = (name: string, usualFile: string) => {
    const file = setting(name) ?? join(env.HOME ?? homedir(), ".postgresql", usualFile);
    if (existsSync(file)) return readFileSync(file, "utf8");
    if (setting(name)) throw misconfigured(`${name} names no file.`, "Give the path of a PEM file.");
    return undefined;
  };
  const isSystem = setting("sslrootcert") === "system";
  const ca = isSystem ? undefined : read("sslrootcert", "root.crt");
  // Anyone can have a certificate from a public authority, so with those only the name proves anything.
  if (mode !== "verify-full" && (isSystem || (mode === "verify-ca" && !ca))) {
    throw misconfigured(
      `sslmode=${mode} cannot check the server against public authorities.`,
      "Give your own authority's file as sslrootcert, or use sslmode=verify-full.",
    );
  }
  return {
    ca,
    crl: read("sslcrl", "root.crl"),
    cert: read("sslcert", "postgresql.crt"),
    key: read("sslkey", "postgresql.key"),
    passphrase: setting("sslpassword"),
    rejectUnauthorized: mode === "verify-full" || ca !== undefined,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
}

function misconfigured(detail: string, hint: string): CairnError {
  return new CairnError("invalid", `The database's ${detail}`, { hint });
}
