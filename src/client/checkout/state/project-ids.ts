// A checkout is of one project, whatever becomes of that project's name.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { KNOWLEDGE_FOLDER } from "../../../model/paths.ts";
import { formatProjectIds, PROJECT_IDS_HEADER } from "../../../model/project-ids.ts";
import { quietly } from "../../../system/files.ts";
import { Cairn } from "../../sdk/cairn.ts";
import { isCheckout, readState, type State } from "./state.ts";

const ID_LENGTH = 20;

/** A lineage begins with the project's id. */
export function projectIdOf({ head }: Pick<State, "head">): string | undefined {
  return head.lineage?.slice(0, ID_LENGTH);
}

/** The same server and token, for which the names of the checkout's projects mean those very projects. */
export function asSeenFrom(root: string, cairn: Cairn, state = readState(root)): Cairn {
  const knowledge = join(root, KNOWLEDGE_FOLDER);
  const named: [string, State | undefined][] = [[state.project, state]];
  for (const folder of (existsSync(knowledge) && quietly(() => readdirSync(knowledge))) || [])
    named.push([
      folder,
      isCheckout(join(knowledge, folder)) ? quietly(() => readState(join(knowledge, folder))) : undefined,
    ]);
  const ids = named.flatMap(([name, held]): [string, string][] => {
    const id = held && projectIdOf(held);
    return id ? [[name, id]] : [];
  });
  return ids.length === 0
    ? cairn
    : new Cairn(cairn.connection.withHeaders({ [PROJECT_IDS_HEADER]: formatProjectIds(ids) }));
}
