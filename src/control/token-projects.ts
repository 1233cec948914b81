// Which projects a token reaches, and how one is taken from it.
import { expressionBuilder } from "kysely";
import type { Database } from "../storage/database.ts";
import type { Tables } from "../storage/tables.ts";

type TokenRow = Pick<Tables["tokens"], "id" | "projects">;

/** For a query on tokens: those that are limited to some projects, with this one among them. */
export function isLimitedTo(project: string) {
  return expressionBuilder<Tables, "tokens">()("tokens.projects", "like", `%"${project}"%`);
}

/** Null is every project of the token's person. */
export function projectsOf({ projects }: Pick<TokenRow, "projects">): string[] | null {
  return JSON.parse(projects ?? "null");
}

/** Takes projects from a token and from all that it minted. One that is left with none is deleted. */
export async function withdraw(transaction: Database, token: TokenRow, projects: string[]): Promise<void> {
  const left = projectsOf(token)?.filter((project) => !projects.includes(project));
  if (!left) return;
  if (left.length === 0)
    return void (await transaction.deleteFrom("tokens").where("id", "=", token.id).execute());
  await transaction
    .updateTable("tokens")
    .set({ projects: JSON.stringify(left) })
    .where("id", "=", token.id)
    .execute();
  const minted = transaction.selectFrom("tokens").select(["id", "projects"]).where("parent", "=", token.id);
  for (const child of await minted.execute()) await withdraw(transaction, child, projects);
}

/** Ends, for good, what a person's tokens and agents were given in a project. */
export async function withdrawFromPerson(
  transaction: Database,
  person: string,
  project: string,
): Promise<void> {
  const tokens = transaction.selectFrom("tokens").select(["id", "projects"]).where("person", "=", person);
  for (const token of await tokens.where(isLimitedTo(project)).execute())
    await withdraw(transaction, token, [project]);
}
