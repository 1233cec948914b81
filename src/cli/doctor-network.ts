import { randomBytes, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Checkout } from "../client/checkout/checkout.ts";
import { LfsLinks } from "../client/sdk/http/lfs-links.ts";
import { nodeTransport } from "../client/sdk/http/node-transport.ts";
import { bytesOf } from "../client/sdk/http/transport.ts";
import type { ProjectClient } from "../client/sdk/project-client.ts";
import { startGit } from "../git/run.ts";
import { CairnError, fallBackTo } from "../model/errors.ts";
import { quietly } from "../system/files.ts";
import { NetworkFailure, proxyAdvice } from "../system/network/failures.ts";
import { proxyFor } from "../system/network/forward-proxy.ts";
import { type Finding, failed, ok, warning } from "./doctor-finding.ts";

const PATIENCE_MS = 15_000;

/** The words for how `url` is reached. */
export function routeTo(url: string): string {
  const proxy = proxyFor(url);
  return proxy ? ` through ${proxy.label}` : "";
}

/** A file that cannot be used is passed over with no more than a warning, which nobody may see. */
export async function checkAuthorities(variable: string): Promise<Finding> {
  const file = process.env[variable] ?? "";
  const hint = "Set it to the full path of a PEM file with the CA's certificate.";
  const text = quietly(() => readFileSync(file, "latin1"));
  if (text === undefined) return warning(`${variable} names ${file}, which cannot be read.`, hint);
  if (!quietly(() => new X509Certificate(text)))
    return warning(`${variable} names ${file}, which holds no PEM certificate.`, hint);
  if (!isAbsolute(file))
    return warning(`${variable} is a relative path, which is not found from other folders.`, hint);
  return ok(`${variable} names ${file}, whose authorities are trusted too.`);
}

/** Large files may go to another host than the server. Asking for a link stores nothing. */
export async function checkLargeFiles(project: ProjectClient): Promise<Finding> {
  const [link] = await new LfsLinks(project, "upload")
    .request([{ oid: randomBytes(32).toString("hex"), size: 0 }])
    .catch(fallBackTo([], "forbidden"));
  if (!link) return ok("Not tried, since that needs a token that may write.");
  const { origin } = new URL(link.href);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const reply = await nodeTransport({ method: "GET", url: link.href, headers: {}, signal }).catch((error) => {
    if (error instanceof CairnError) throw error;
    const failure = error instanceof NetworkFailure ? error : new NetworkFailure("no answer came", true);
    throw project.connection.unreachable(failure, origin);
  });
  await bytesOf(reply);
  // The link is not for a download, so the store refuses it, in S3's XML or Cairn's JSON.
  if (!reply.proxy || /^application\/(xml|problem\+json)/.test(reply.header("content-type") ?? ""))
    return ok(`${origin} answers${routeTo(link.href)}.`);
  const { detail, hint } = proxyAdvice(reply.proxy, reply.status);
  return failed(`Cannot reach ${origin}: ${detail}.`, hint);
}

/** Cairn's commands do not need this, but `git pull` does, and Git has settings of its own. */
export async function checkGitRemote(checkout: Checkout): Promise<Finding> {
  const context = { gitDir: join(checkout.dir, ".git"), workTree: checkout.dir, asUser: true };
  const { child, finished } = startGit(context, ["ls-remote", "origin", "HEAD"]);
  const silence = new Promise<never>((_, reject) => {
    setTimeout(() => reject(new Error("no answer came")), PATIENCE_MS).unref();
  });
  try {
    await Promise.race([finished, silence]);
    return ok("Git itself reaches the server.");
  } catch (error) {
    child.kill();
    // Git's helper for HTTP outlives it, and would keep this process waiting.
    for (const pipe of child.stdio) pipe?.destroy();
    const said = (error as Error).message
      .split("\n")
      .at(-1)
      ?.replace(/\/\/[^/\s]*@/g, "//");
    return warning(
      `\`git pull\` would fail: ${said}`,
      "Git takes a private CA from GIT_SSL_CAINFO, and a proxy from https_proxy or http_proxy, in lower case.",
    );
  }
}
