import { existsSync } from "node:fs";
import type { Checkout } from "../client/checkout/checkout.ts";
import { whyUnconfined } from "../client/sandbox/confine.ts";
import { unsavedFolders } from "../client/sandbox/folders.ts";
import type { Cairn } from "../client/sdk/cairn.ts";
import { connect } from "../client/sdk/connect.ts";
import { readTokenFile } from "../client/sdk/login.ts";
import { runGit } from "../git/run.ts";
import { CairnError, firstFew, hasCode } from "../model/errors.ts";
import { type Finding, failed, ok, warning } from "./doctor-finding.ts";
import { checkAuthorities, checkGitRemote, checkLargeFiles, routeTo } from "./doctor-network.ts";
import { checkRuntime } from "./doctor-runtime.ts";
import { count } from "./format.ts";
import type { Invocation } from "./invocation.ts";
import { RENEWAL_MS, tokenFileOf } from "./setup/agent-token.ts";
import { untrustedEvents } from "./setup/codex-trust.ts";
import { isSetUp, launcherOf } from "./setup/launcher.ts";
import { CODEX_TRUST_STEP, TOOL_NAMES, type ToolName } from "./setup/tools.ts";

type Check = Finding & { name: string };

const HOUR_MS = 3600_000;

/** A check that rests on a failed one is left out. */
export async function runChecks(invocation: Invocation): Promise<Check[]> {
  const checks: Check[] = [];
  const check = async (name: string, look: () => Promise<Finding>) => {
    const finding = await look().catch((thrown) => {
      const { message, hint } = CairnError.from(thrown);
      return failed(message, hint);
    });
    checks.push({ name, ...finding });
    return finding.status !== "failed";
  };
  await check("runtime", checkRuntime);
  if (!process.versions.bun) await check("node", async () => version("Node", process.versions.node, "20.19"));
  const hasGit = await check("git", async () =>
    version("Git", /\d[\d.]*/.exec(String(await runGit({ gitDir: "." }, ["version"])))?.[0] ?? "0", "2.39"),
  );
  for (const variable of ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"])
    if (process.env[variable]) await check("certificates", () => checkAuthorities(variable));
  const isOnline =
    (await check("login", async () => ok(`There is a token for ${invocation.cairn().connection.url}.`))) &&
    (await check("server", () => server(invocation.cairn())));
  const renewal = "Get a new token, then set CAIRN_TOKEN or run `cairn login`.";
  const isSignedIn = isOnline && (await check("token", () => token(invocation.cairn(), HOUR_MS, renewal)));
  if (invocation.root && hasGit) {
    const checkout = await invocation.checkout();
    if ((await check("checkout", () => checkoutState(checkout, isSignedIn))) && isSignedIn) {
      await check("large-files", () => checkLargeFiles(checkout.project));
      await check("git-remote", () => checkGitRemote(checkout));
    }
    for (const tool of TOOL_NAMES) {
      if (isOnline && isSetUp(checkout.dir, tool)) await check(tool, () => agent(checkout, tool));
    }
    if (isSetUp(checkout.dir, "codex")) await check("codex hooks", () => codexHooks(checkout));
  }
  await check("bubblewrap", bubblewrap);
  await check("runs", runs);
  return checks;
}

function version(program: string, found: string, least: string): Finding {
  return found.localeCompare(least, "en", { numeric: true }) >= 0
    ? ok(`${program} ${found}.`)
    : failed(`${program} ${found} is too old.`, `Install ${program} ${least} or later.`);
}

async function server(cairn: Cairn): Promise<Finding> {
  await cairn.me().catch((error) => hasCode(error, "unauthorized") || Promise.reject(error));
  return ok(`${cairn.connection.url} answers${routeTo(cairn.connection.url)}.`);
}

async function token(cairn: Cairn, noticeMs: number, renewal: string): Promise<Finding> {
  const { actor, expiresAt } = await cairn.me();
  if (!expiresAt) return ok(`The token is ${actor.name}'s, and does not expire.`);
  const detail = `The token is ${actor.name}'s, and expires at ${expiresAt}.`;
  return Date.parse(expiresAt) - Date.now() < noticeMs ? warning(detail, renewal) : ok(detail);
}

async function agent(checkout: Checkout, tool: ToolName): Promise<Finding> {
  const renewal = `Run \`cairn setup ${tool}\`.`;
  if (!existsSync(launcherOf(checkout.dir, tool)))
    return warning(`${tool} has no launcher for this folder, so it cannot save from its sandbox.`, renewal);
  try {
    const held = readTokenFile(tokenFileOf(checkout, tool));
    return await token(connect({ url: checkout.project.connection.url, token: held }), RENEWAL_MS, renewal);
  } catch (error) {
    return failed(CairnError.from(error).message, renewal);
  }
}

async function codexHooks({ dir }: Checkout): Promise<Finding> {
  const skipped = untrustedEvents(dir);
  if (skipped.length === 0) return ok("Codex trusts Cairn's hooks.");
  return warning(`Codex does not trust Cairn's hooks for ${skipped.join(", ")}.`, CODEX_TRUST_STEP);
}

async function checkoutState(checkout: Checkout, isSignedIn: boolean): Promise<Finding> {
  const { project, seq, changed, conflicts, unsettled } = await checkout.status();
  const head = isSignedIn ? (await checkout.project.changes({ since: seq, limit: 1 })).head : seq;
  if (conflicts.length > 0)
    return warning(
      `In conflict: ${firstFew(conflicts.map(({ path }) => path))}.`,
      "Run `cairn resolve PATH`, with --mine, --merged, --theirs or --both.",
    );
  if (unsettled)
    return warning("The last submit got no answer.", "Run `cairn sync` once the server is back.");
  if (changed.length > 0)
    return warning(`${count(changed.length, "file")} not submitted yet.`, "Run `cairn submit -m MESSAGE`.");
  if (head !== seq)
    return warning(`It is at change ${seq}, and the project at ${head}.`, "Run `cairn sync`.");
  return ok(`${project} at change ${seq}, with nothing to submit.`);
}

async function bubblewrap(): Promise<Finding> {
  const reason = await whyUnconfined();
  if (!reason) return ok("`cairn run` confines its command.");
  return warning(
    `\`cairn run\` cannot confine its command: ${reason}.`,
    "On Linux, install bubblewrap (`apt install bubblewrap`) and allow user namespaces; elsewhere, run it in a container.",
  );
}

async function runs(): Promise<Finding> {
  const folders = unsavedFolders();
  if (folders.length === 0) return ok("No run has failed to save.");
  return warning(
    `Runs left unsaved work in ${folders.join(", ")}.`,
    "Run `cairn status` and `cairn submit` in each, then remove it.",
  );
}
