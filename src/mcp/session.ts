import type { Checkout } from "../client/checkout/checkout.ts";
import { isUntouched } from "../client/checkout/edits/untouched.ts";
import { knowledgeNames } from "../client/knowledge/loaded.ts";
import { knowledgePrefix } from "../client/knowledge/prefixed.ts";
import type { Cairn } from "../client/sdk/cairn.ts";
import type { ProjectClient } from "../client/sdk/project-client.ts";
import { CairnError } from "../model/errors.ts";
import { KNOWLEDGE_FOLDER } from "../model/paths.ts";

/** Whom the tools act for, and where. */
export interface Session {
  /** Asked at each call, so that a new login counts at once. */
  cairn(): Cairn;
  /** The project of a call that names none. */
  project?: string;
  /** Groups the session's changes, so that they can be undone together. */
  run?: string;
  /** Takes the place of `run` where hooks and the shell write from the same checkout. */
  sharedRun?(checkout?: Checkout): Promise<string> | undefined;
  /** Opens the checkout that the session stands in. */
  checkout?(): Checkout;
  /** The knowledge projects that are loaded in the checkout. */
  loaded?(): string[];
  /** The checkout of a project, if the session stands in one. */
  checkoutOf?(project: string): Checkout | undefined;
}

/** The project that one call works on. */
export interface Target {
  project: ProjectClient;
  run(): Promise<string | undefined>;
  checkout?: Checkout;
}

export function targetOf(session: Session, name = session.project): Target {
  if (name) {
    const checkout = session.checkoutOf?.(name);
    const run = async () => session.sharedRun?.(checkout) ?? session.run;
    return { project: session.cairn().project(name), run, checkout };
  }
  throw new CairnError("invalid", "No project was named.", {
    hint: "Pass `project`. The `projects` tool lists them.",
  });
}

/** The knowledge project that `path` leads into, if it is loaded in the checkout, and the rest of the path. */
export function knowledgeAt({ checkout }: Target, path = "") {
  const [folder, name = "", ...rest] = path.split("/");
  if (folder !== KNOWLEDGE_FOLDER || !checkout || !knowledgeNames(checkout).includes(name)) return undefined;
  return { name, prefix: knowledgePrefix(name), path: rest.join("/") };
}

/** The files that differ on disk from what the tools see. This scans the whole checkout. */
export async function unsubmitted({ checkout }: Target): Promise<{ path: string; status: string }[]> {
  const { changed = [], proposals = [] } = (await checkout?.status()) ?? {};
  const isChanged = new Set(changed.map(({ path }) => path));
  const proposed = proposals.flatMap(({ paths }) => paths).filter((path) => !isChanged.has(path));
  return [...changed, ...proposed.map((path) => ({ path, status: "proposed" }))];
}

/** A sentence for the agent, if the file has unsubmitted edits in the checkout. */
export async function localEditWarning(target: Target, path: string): Promise<string | undefined> {
  if (!target.checkout || (await isUntouched(target.checkout, path))) return undefined;
  const edit = (await unsubmitted(target)).find((changed) => changed.path === path);
  return (
    edit &&
    `${JSON.stringify(path)} was ${edit.status} in ${target.checkout.dir}, and ${edit.status === "proposed" ? "has not landed" : "not yet submitted"}.`
  );
}
