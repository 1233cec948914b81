import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { getMimeType } from "hono/utils/mime";
import { CairnError, hasCode } from "../../model/errors.ts";
import { Reply } from "../http/reply.ts";
import type { RequestContext } from "../http/request-context.ts";
import { type Route, route } from "../http/route.ts";

const PAGES = ["/", "/sign-in", "/join", "/account", "/projects", "/inbox", "/p/{path}"];

const policy = (styleSources = "") =>
  [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    `style-src 'self' ${styleSources}`.trim(),
    "img-src 'self' blob:",
    "font-src 'self'",
    "connect-src 'self'",
    // The readers of Word files and decks carry their workers inside their scripts.
    "worker-src 'self' blob:",
    "frame-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");

/** For the page that draws diagrams. It has no origin and can load nothing. A policy inside it allows only its own script. */
const SANDBOX_POLICY =
  "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; frame-ancestors 'self'";

/** The web app's own files, which are no part of the API. */
export function webRoutes(): Route[] {
  const get = { method: "GET", needs: "nothing", takesAnyQuery: true } as const;
  // An asset's name holds a hash of its content, so an entry never goes stale.
  const gzipped = new Map<string, Buffer>();
  return [
    ...PAGES.map((path) => route({ ...get, path, summary: "Open the web app", reply: "text/html" }, page)),
    route({ ...get, path: "/assets/{name}", summary: "Load a part of the web app", reply: "*/*" }, (call) =>
      asset(call, gzipped),
    ),
  ];
}

export async function page(call: RequestContext): Promise<Reply> {
  const nonce = randomBytes(16).toString("base64");
  const html = (await readBuilt(call, "index.html")).toString().replace("NONCE", nonce);
  const headers = {
    "content-security-policy": policy(`'nonce-${nonce}'`),
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
  };
  return new Reply(html, "text/html; charset=utf-8", { headers });
}

async function asset(call: RequestContext, gzipped: Map<string, Buffer>): Promise<Reply> {
  const { name = "" } = call.params;
  if (!/^\w[\w.-]{0,200}$/.test(name)) throw notBuilt();
  const type = getMimeType(name) ?? "application/octet-stream";
  const headers = {
    "cache-control": "public, max-age=31536000, immutable",
    // A worker runs under the policy of its own script.
    "content-security-policy": name.endsWith(".html") ? SANDBOX_POLICY : policy(),
    vary: "accept-encoding",
  };
  const read = () => readBuilt(call, join("assets", name));
  if (!call.message.headers["accept-encoding"]?.includes("gzip"))
    return new Reply(await read(), type, { headers });
  const body = gzipped.get(name) ?? (await promisify(gzip)(await read()));
  gzipped.set(name, body);
  return new Reply(body, type, { headers: { ...headers, "content-encoding": "gzip" } });
}

function readBuilt({ parts }: RequestContext, file: string): Promise<Buffer> {
  return readFile(join(dirname(parts.clientFile), "web", file)).catch((error) =>
    Promise.reject(hasCode(error, "ENOENT") ? notBuilt() : error),
  );
}

function notBuilt(): CairnError {
  return new CairnError("not-found", "The web app has no such file.", { hint: "Reload the page." });
}
