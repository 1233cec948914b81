import { once, setMaxListeners } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { networkInterfaces, userInfo } from "node:os";
import { pino } from "pino";
import { requireModel } from "../agents/model-settings.ts";
import { CairnError } from "../model/errors.ts";
import { ActorName } from "../model/schemas/fields.ts";
import { isPostgres } from "../storage/database.ts";
import { tlsWarning } from "../storage/postgres-tls.ts";
import { replaceFile } from "../system/files.ts";
import { refuseBackup } from "./backup/manifest.ts";
import type { Config } from "./config.ts";
import { startCuratorRole } from "./curator-role.ts";
import { type DataFolder, openDataFolder } from "./data-folder.ts";
import { Executables } from "./executables/executables.ts";
import { createApp } from "./http/app.ts";
import { refuseMalformedRequest } from "./http/malformed-request.ts";
import { assemble, type Parts } from "./parts.ts";
import { cellRoutes } from "./routes/cell.ts";
import { ROUTES } from "./routes/index.ts";
import { installRoutes } from "./routes/install.ts";
import { oauthRoutes } from "./routes/oauth.ts";
import { linkUrlOf } from "./routes/sign-in.ts";
import { webRoutes } from "./routes/web.ts";

export { backUp, restore } from "./backup/backup.ts";
export { verify } from "./backup/verify.ts";
export { readConfig } from "./config.ts";

const SILENCE_MS = 5 * 60_000;
const DRAIN_MS = 10_000;

/** `distDir` is the folder with the built workers. */
export async function startServer(config: Config, distDir: string) {
  const log = pino(
    { level: config.logLevel },
    pino.destination({ dest: 2, sync: true }).on("error", () => {}),
  );
  // Nothing that is promised rests on memory, so a stray failure in the background need not end every request.
  process.on("unhandledRejection", (err) => log.error({ err }, "background work failed"));
  const curatorModel = config.role.includes("curator") && requireModel();
  refuseBackup(config.data);
  for (const option of ["db", "ledger"] as const) {
    const location = config[option] ?? "";
    const warning = isPostgres(location) && tlsWarning(location);
    if (warning) log.warn({ option: `--${option}` }, warning);
  }
  const data = await openDataFolder(config.data);
  const parts = await assemble(config, data, log, distDir);
  const closing = new AbortController();
  // Every live reply listens.
  setMaxListeners(0, closing.signal);
  const install = installRoutes(new Executables(distDir, data, log, closing.signal));
  const app = createApp([...ROUTES, ...cellRoutes, ...oauthRoutes, ...webRoutes(), ...install], parts, {
    ...config,
    closing: closing.signal,
  });
  // A large upload may take hours, so only silence ends a request.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 65_000 }, app).setTimeout(SILENCE_MS);
  server.on("clientError", refuseMalformedRequest);
  let leave = async () => {};
  let curator: { close(): Promise<void> } | undefined;
  const close = async () => {
    closing.abort();
    await Promise.all([leave(), drain(server), curator?.close()]);
    await parts.close();
  };
  try {
    await listen(server, config);
    leave = await parts.directory.announce({
      url: config.nodeUrl ?? nodeUrlOf(server),
      cell: config.cell,
      roles: config.role,
    });
    const adminToken = config.role.includes("control") ? await takeControl(parts, data) : undefined;
    if (curatorModel) curator = startCuratorRole(parts, curatorModel);
    const url = config.publicUrl ?? urlOf(server, "127.0.0.1");
    const link =
      adminToken && (await parts.control.links.forSignIn(await parts.control.authenticate(adminToken)));
    return {
      url,
      data: data.dir,
      adminTokenFile: data.adminToken,
      /** Only when this start made it. */
      adminToken,
      /** A one-time link to the web app for that admin. */
      webLink: link ? linkUrlOf(url, link).url : undefined,
      /** Lets requests under way finish, for a while. */
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Returns the admin's token, if this start made it. */
function takeControl({ control }: Parts, data: DataFolder): Promise<string | undefined> {
  return control.ensureAdmin(localUser(), (token) =>
    replaceFile(data.adminToken, `${token}\n`, { mode: 0o600, sync: true }),
  );
}

async function listen(server: Server, { host, port }: Config): Promise<void> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
  } catch (cause) {
    const detail = `Cannot listen on ${host}, port ${port}: ${CairnError.from(cause).message}`;
    throw new CairnError("failed", detail, { hint: "Choose another with --port or --host.", cause });
  }
}

async function drain(server: Server): Promise<void> {
  const idle = setInterval(() => server.closeIdleConnections(), 50);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(idle);
  clearTimeout(deadline);
}

function nodeUrlOf(server: Server): string {
  const outward = Object.values(networkInterfaces())
    .flat()
    .find((entry) => entry?.family === "IPv4" && !entry.internal);
  return urlOf(server, outward?.address ?? "127.0.0.1");
}

/** `fallback` stands in when the server listens on every address. */
function urlOf(server: Server, fallback: string): string {
  const { address, port } = server.address() as AddressInfo;
  const host = address === "0.0.0.0" || address === "::" ? fallback : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

function localUser(): string {
  try {
    return ActorName.parse(userInfo().username);
  } catch {
    return "admin";
  }
}
