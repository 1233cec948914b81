// History shows a name beside each change, so in one project no agent and no person may share one.

import { CURATOR } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import { foldName } from "../model/paths.ts";
import type { Database } from "../storage/database.ts";
import { hasNotExpired } from "./caller.ts";
import { isLimitedTo } from "./token-projects.ts";
import { peopleWithAccess } from "./visibility.ts";

/** The curator's name is its own, even where a person had it first. */
export async function requireAgentName(database: Database, name: string, projects: string[]): Promise<void> {
  if (name === CURATOR) return;
  const namesake = await peopleWithAccess(database, projects)
    .select("people.name")
    .where("people.name_key", "in", [foldName(name), asItLooks(name)])
    .executeTakeFirst();
  if (!namesake) return;
  throw new CairnError(
    "exists",
    `${namesake.name} is a person in this project, so no agent may have that name.`,
    {
      hint: `Give the agent a name of its own, such as "${namesake.name} agent".`,
    },
  );
}

export async function requireMemberName(database: Database, name: string, project: string): Promise<void> {
  if (!(await isAgentsName(database, name, project))) return;
  throw new CairnError("exists", `${name} is the name of an agent in this project.`, {
    hint: "Choose another name, or have an owner revoke that agent's tokens first.",
  });
}

/** In one project, or anywhere on the server. */
export async function isAgentsName(database: Database, name: string, project?: string): Promise<boolean> {
  const agents = await database
    .selectFrom("tokens")
    .select("agent")
    .distinct()
    .where(hasNotExpired())
    .$if(project !== undefined, (query) => query.where(isLimitedTo(project ?? "")))
    .execute();
  return agents.some(({ agent }) => agent !== null && asItLooks(agent) === asItLooks(name));
}

/** Full-width letters and ligatures read as the plain ones. */
function asItLooks(name: string): string {
  return foldName(name.normalize("NFKC"));
}
