import type { Kysely } from "kysely";
import { belongsTo, key, required, unique } from "./columns.ts";

export async function createOAuthTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("oauth_clients")
    .addColumn("id", "text", key)
    .addColumn("name", "text", required)
    .addColumn("redirect_uris", "text", required)
    .addColumn("secret_hash", "text")
    .addColumn("created_at", "bigint", required)
    .addColumn("used_at", "bigint")
    .execute();
  await schema
    .createTable("oauth_grants")
    .addColumn("token", "text", (column) => belongsTo("tokens.id")(column).primaryKey())
    .addColumn("client", "text", required)
    .addColumn("redirect_uri", "text", required)
    .addColumn("code_hash", "text", unique)
    .addColumn("code_challenge", "text", required)
    .addColumn("asked_role", "text", required)
    .addColumn("family_hash", "text", (column) => column.unique())
    .addColumn("refresh_hash", "text")
    .addColumn("salt", "text")
    .addColumn("refreshed_at", "bigint")
    .execute();
}
