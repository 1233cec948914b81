import type { Kysely } from "kysely";
import { required } from "./columns.ts";

export async function createProposalTables({ schema }: Kysely<unknown>): Promise<void> {
  const table = (name: string) => schema.createTable(name).addColumn("project", "text", required);
  const index = (name: string, on: string, columns: string[]) =>
    schema.createIndex(name).on(on).columns(columns).execute();
  await schema.alterTable("changes").addColumn("accepted", "text").execute();
  await table("proposals")
    .addColumn("id", "text", required)
    .addColumn("version", "bigint", required)
    .addColumn("status", "text", required)
    .addColumn("revision", "bigint", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("author", "text", required)
    .addColumn("run", "text")
    .addColumn("checkout", "text")
    .addColumn("is_claimed", "integer", required)
    .addColumn("details", "text", required)
    .addPrimaryKeyConstraint("proposals_key", ["project", "id"])
    .execute();
  await index("proposals_by_status", "proposals", ["project", "status", "created_at", "id"]);
  await index("proposals_by_run", "proposals", ["project", "run"]);
  await index("proposals_by_checkout", "proposals", ["project", "checkout", "status"]);
  await table("proposal_requests")
    .addColumn("submission", "text", required)
    .addColumn("digest", "text", required)
    .addColumn("proposal", "text", required)
    .addColumn("revision", "bigint", required)
    .addPrimaryKeyConstraint("proposal_requests_key", ["project", "submission"])
    .execute();
  await table("proposal_views")
    .addColumn("proposal", "text", required)
    .addColumn("person", "text", required)
    .addColumn("revision", "bigint", required)
    .addPrimaryKeyConstraint("proposal_views_key", ["project", "proposal", "person"])
    .execute();
  await table("proposal_holds")
    .addColumn("proposal", "text", required)
    .addColumn("content", "text", required)
    .addColumn("oid", "text", required)
    .addColumn("size", "bigint", required)
    .addColumn("released_at", "bigint")
    .addPrimaryKeyConstraint("proposal_holds_key", ["project", "proposal", "content", "oid"])
    .execute();
  await index("proposal_holds_by_file", "proposal_holds", ["project", "oid"]);
}
