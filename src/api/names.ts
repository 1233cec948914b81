import { z } from "zod";
import * as changeSchemas from "../model/schemas/changes.ts";
import * as commentSchemas from "../model/schemas/comments.ts";
import * as contractSchemas from "../model/schemas/contract.ts";
import * as diffSchemas from "../model/schemas/diff.ts";
import * as eventSchemas from "../model/schemas/events.ts";
import * as excerptSchemas from "../model/schemas/excerpt.ts";
import * as fieldSchemas from "../model/schemas/fields.ts";
import * as proposalSchemas from "../model/schemas/proposals.ts";
import * as access from "./access.ts";
import * as ask from "./ask.ts";
import * as audit from "./audit.ts";
import * as changes from "./changes.ts";
import * as checkouts from "./checkouts.ts";
import * as comments from "./comments.ts";
import type { Endpoint } from "./endpoint.ts";
import * as epochs from "./epochs.ts";
import * as git from "./git.ts";
import * as history from "./history.ts";
import * as labels from "./labels.ts";
import * as lfs from "./lfs.ts";
import * as mcp from "./mcp.ts";
import * as members from "./members.ts";
import * as oauth from "./oauth.ts";
import * as problem from "./problem.ts";
import * as projects from "./projects.ts";
import * as proposals from "./proposals.ts";
import * as search from "./search.ts";
import * as server from "./server.ts";
import * as signIn from "./sign-in.ts";
import * as undo from "./undo.ts";
import * as webhooks from "./webhooks.ts";
import * as wiki from "./wiki.ts";
import * as zip from "./zip.ts";

/** The modules of `src/api` by OpenAPI tag. A generated client has a package for each tag. */
const TAGS: Record<string, object[]> = {
  projects: [projects, epochs],
  changes: [changes],
  history: [history, undo, zip, labels],
  comments: [comments],
  proposals: [proposals, proposalSchemas],
  search: [search, ask],
  wiki: [wiki],
  access: [access, members, audit],
  webhooks: [webhooks],
  session: [signIn, oauth],
  mcp: [mcp],
  checkouts: [checkouts],
  git: [git],
  lfs: [lfs],
  server: [server],
};

const SHARED = [
  problem,
  changeSchemas,
  commentSchemas,
  contractSchemas,
  diffSchemas,
  eventSchemas,
  excerptSchemas,
  fieldSchemas,
];

/** The tag of the module whose table has this endpoint. */
export function tagsOf(name: string, endpoint: Endpoint): string[] {
  const holds = (module: object) => Object.values(module).some((table) => table[name] === endpoint);
  return Object.keys(TAGS).filter((tag) => TAGS[tag]?.some(holds));
}

/** Each exported object or enumeration, with the name that it is exported by. A generated client has a class for each. */
export function exportedSchemas(): Map<z.ZodType, string> {
  const exported = [...SHARED, ...Object.values(TAGS).flat()].flatMap(Object.entries);
  return new Map(
    exported
      .filter(([, value]) => value instanceof z.ZodObject || value instanceof z.ZodEnum)
      .map(([name, schema]) => [schema, name]),
  );
}
