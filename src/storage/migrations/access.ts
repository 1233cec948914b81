import { randomBytes } from "node:crypto";
import { type Kysely, sql } from "kysely";
import picomatch from "picomatch";

export async function bindAccessRules(database: Kysely<unknown>): Promise<void> {
  for (const table of ["tokens", "webhooks"]) await upgradePaths(database, table);
  await addWebhookOwners(database);
  await addSourceSecrets(database);
}

async function upgradePaths(database: Kysely<unknown>, name: string): Promise<void> {
  const table = sql.table(name);
  const { rows } = await sql<{ id: string; paths: string }>`
    select id, paths from ${table} where paths like '%"!%'`.execute(database);
  for (const { id, paths } of rows) {
    const upgraded = JSON.stringify(upgradeGlobs(JSON.parse(paths)));
    await sql`update ${table} set paths = ${upgraded} where id = ${id}`.execute(database);
  }
}

/** Until now only the audit log said who had added a webhook. A cell with a database of its own cannot see that. */
async function addWebhookOwners(database: Kysely<unknown>): Promise<void> {
  await database.schema.alterTable("webhooks").addColumn("added_by", "text").execute();
  const { rows } = await sql<{ actor: string; details: string }>`
    select actor, details from audit where action = 'webhook.add'`.execute(database);
  for (const { actor, details } of rows) {
    const { id = "" } = JSON.parse(details);
    await sql`update webhooks set added_by = ${JSON.parse(actor).name} where id = ${id}`.execute(database);
  }
}

async function addSourceSecrets(database: Kysely<unknown>): Promise<void> {
  await database.schema.alterTable("sources").addColumn("secret", "text").execute();
  const { rows } = await sql<{ id: string }>`select id from sources`.execute(database);
  for (const { id } of rows)
    await sql`update sources set secret = ${randomBytes(16).toString("hex")} where id = ${id}`.execute(
      database,
    );
}

/**
 * In 0.1.0, `!` was an ordinary character. It becomes an exclusion only where it takes something away from the other
 * globs, and is escaped otherwise. This repeats a rule of `model/`, which may change while a migration must not.
 */
function upgradeGlobs(globs: string[]): string[] {
  const included = globs.filter((glob) => !glob.startsWith("!"));
  const excludesAny = (glob: string) => included.some((other) => mayOverlap(other, glob.slice(1)));
  return globs.map((glob) => (glob.startsWith("!") && !excludesAny(glob) ? `\\${glob}` : glob));
}

/** False only if no path can match both. */
function mayOverlap(...globs: string[]): boolean {
  if (globs.some((glob) => /\{[^}]*\//.test(glob))) return true;
  const [shorter = [], longer = []] = globs.map(namesIn).sort((a, b) => a.length - b.length);
  for (const [index, name] of shorter.entries()) {
    const other = longer[index] as string;
    if (name.includes("**") || other.includes("**")) return true;
    if (!mayMatch(name, other) || !mayMatch(other, name)) return false;
  }
  return shorter.length === longer.length || !/^[^{]*[*?]/.test(shorter.at(-1) ?? "");
}

function namesIn(glob: string): string[] {
  const visible = glob.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  const folded = visible.normalize("NFD").toUpperCase().toLowerCase().normalize("NFC");
  const fromRoot = folded.replace(/^\.?\//, "").replace(/^\\!/, "!");
  return fromRoot.replace(/(^|\/)$/, "$1**").split("/");
}

function mayMatch(name: string, glob: string): boolean {
  if (/[*?[{\\]/.test(name) || name === glob || glob.includes("\\")) return true;
  const options = { dot: true, noextglob: true, nonegate: true };
  return glob !== "" && picomatch(glob.replace(/[()|+"]/g, "\\$&"), options)(name);
}
