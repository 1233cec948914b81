import { savedLogins, saveLogin } from "../../client/sdk/login.ts";
import type * as Server from "../../server/index.ts";
import type { Command, Option } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { loadPart } from "../package.ts";
import { bundlesDir } from "../self.ts";

/** Where a server keeps things. Commands that work on its storage take these too. */
export const STORAGE_OPTIONS: Record<string, Option> = {
  data: { value: "DIR", help: "Where it keeps all that is not put elsewhere (default ~/.local/share/cairn)" },
  db: { value: "URL", help: "The control plane's database: postgres://… (default SQLite in DIR)" },
  ledger: { value: "URL", help: "The cell's ledger: postgres://… or dynamodb://TABLE (default --db)" },
  repos: { value: "DIR", help: "The cell's repositories, shared by its replicas" },
  objects: {
    value: "DIR|URL",
    help: "The cell's large files and parsed text: a folder, or s3://BUCKET/PREFIX",
  },
  cell: { value: "NAME", help: "The cell that this process belongs to (default main)" },
};

export const serve: Command = {
  name: "serve",
  summary: "Run a server",
  options: {
    ...STORAGE_OPTIONS,
    port: { value: "N", help: "The port; 0 picks a free one (default 7420)" },
    host: { value: "HOST", help: "The address to listen on (default 127.0.0.1)" },
    "public-url": {
      value: "URL",
      help: "The address that users reach, if that is another name or behind TLS",
    },
    role: {
      value: "ROLE",
      many: true,
      help: "Any of control, proxy, git and worker (the default is these four), and curator",
    },
    "node-url": {
      value: "URL",
      help: "How the other servers reach this one (default its IP address and port)",
    },
    "cell-capacity": {
      value: "N",
      help: "How many projects the cell takes; 0 closes it to new ones (default 100000)",
    },
    "rate-limit": { value: "N", help: "Requests a second for each token, in each process (default 5000)" },
    "credential-seconds": {
      value: "N",
      help: "How long credentials and large-file links last (default 900)",
    },
    "webhook-allow": {
      value: "NETWORK",
      many: true,
      help: "Private addresses or ranges that webhooks may call, such as 10.1.0.0/16",
    },
    "ocr-languages": {
      value: "CODE",
      many: true,
      help: "The languages that OCR reads, each an npm package (default eng deu fra spa)",
    },
    "oidc-issuer": { value: "URL", help: "Let people sign in with this OpenID Connect provider" },
    "oidc-client": {
      value: "ID",
      help: "The client id there (default cairn); its secret is CAIRN_OIDC_SECRET",
    },
    "oidc-auth": {
      value: "METHOD",
      help: "client_secret_basic or client_secret_post (default: the first that the provider offers)",
    },
    "oidc-admit": { value: "WHO", help: "invited (the default), or all whom the provider knows" },
    "grace-seconds": {
      value: "N",
      help: "How long a large file that no change names is kept (default 86400)",
    },
    "sweep-seconds": {
      value: "N",
      help: "How often old epochs and unused files are looked for (default 600)",
    },
    "scrub-seconds": {
      value: "N",
      help: "How often every large file is checked for damage (default 604800)",
    },
    "scrub-rate": {
      value: "N",
      help: "How many MiB a second that check may read; 0 turns it off (default 8)",
    },
    "curate-seconds": { value: "N", help: "How often the role curator looks at each source (default 30)" },
    "log-level": {
      value: "LEVEL",
      help: "error, warn, info (the default: also refused requests) or debug (every request)",
    },
  },
  examples: [
    "cairn serve",
    "cairn serve --data /srv/cairn --host 0.0.0.0 --public-url https://cairn.example.com",
  ],
  details:
    "The first start writes DIR/admin-token, and signs you in if no login is saved. Each option is also a variable, such as CAIRN_DB or CAIRN_PUBLIC_URL, which keeps a password out of the argument list. Logs go to standard error, as JSON. The role curator needs the model settings of `cairn curate`.",
  async run(invocation) {
    const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
    const { server, config, distDir } = await loadServer(invocation);
    const {
      url,
      data: dir,
      adminToken,
      adminTokenFile,
      webLink,
      close,
    } = await server.startServer(config, distDir);
    const afterwards = () => stopped.then(close);
    const data = { url, data: dir, adminTokenFile, webLink };
    if (!config.role.includes("proxy"))
      return {
        data,
        lines: [`Cairn plays ${config.role.join(" and ")} at ${url}, from ${dir}.`],
        afterwards,
      };
    const isSignedIn = adminToken !== undefined && signIn(url, adminToken);
    const next = isSignedIn
      ? "You are signed in. Next: cairn create NAME --from DIR"
      : `To sign in as its admin: cairn login ${url} --token-file ${adminTokenFile}`;
    return {
      data,
      lines: [
        `Cairn is serving ${url} from ${dir}.`,
        `The web app: ${webLink ? `${webLink} (works once)` : "run `cairn web` for a link"}`,
        next,
      ],
      afterwards,
    };
  },
};

export async function loadServer(invocation: Invocation) {
  const server = await loadPart<typeof Server>("server");
  const config = server.readConfig((name) =>
    serve.options?.[name]?.many ? invocation.all(name)?.join() : invocation.text(name),
  );
  return { server, config, distDir: bundlesDir() };
}

/** A service account may have no home to save a login in. */
function signIn(url: string, token: string): boolean {
  try {
    if (savedLogins()) return false;
    saveLogin(url, token);
    return true;
  } catch {
    return false;
  }
}
