import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CairnError } from "../../model/errors.ts";
import { KNOWLEDGE_FOLDER } from "../../model/paths.ts";
import { unlessMissing } from "../../system/files.ts";
import { Checkout, type CheckoutOptions } from "../checkout/checkout.ts";
import { showToRipgrep } from "../checkout/derived/parsed-text.ts";
import { protectKnowledge } from "../checkout/state/agent-checkout.ts";
import { isCheckout } from "../checkout/state/state.ts";
import type { NewCheckout } from "../checkout/sync/first-checkout.ts";
import { Cairn } from "../sdk/cairn.ts";
import { connect } from "../sdk/connect.ts";
import { knowledgePrefix, type Prefixed } from "./prefixed.ts";

/** A checkout, or a knowledge project that is loaded in it. */
export interface Part extends Prefixed {
  checkout: Checkout;
}

/** Checks a project out as `Checkout.create` does, and each of `names` under its `_knowledge/`. */
export async function checkOutWith(
  project: string,
  dir: string,
  names: string[],
  options: CheckoutOptions & NewCheckout = {},
): Promise<Checkout> {
  const cairn = () =>
    options.cairn ?? (isCheckout(dir) ? new Cairn(Checkout.open(dir).project.connection) : connect());
  const wanted = await Promise.all(names.map((name) => requireKnowledge(cairn(), name)));
  const checkout = await Checkout.create(project, dir, options);
  const all = new Set([...wanted, ...knowledgeNames(checkout)]);
  if (all.size === 0) return checkout;
  showToRipgrep(checkout.dir);
  const shared = { ...options, cairn: cairn(), run: checkout.position().run };
  for (const name of all) {
    await Checkout.create(name, join(checkout.dir, KNOWLEDGE_FOLDER, name), shared);
    protectKnowledge(checkout.dir, name);
  }
  return checkout;
}

/** Removing a knowledge project's folder unloads it. */
export function knowledgeNames({ dir }: Pick<Checkout, "dir">): string[] {
  const folder = join(dir, KNOWLEDGE_FOLDER);
  return (unlessMissing(() => readdirSync(folder).sort()) ?? []).filter((name) =>
    isCheckout(join(folder, name)),
  );
}

/** The checkout itself comes first. */
export function partsOf(checkout: Checkout): Part[] {
  const loaded = knowledgeNames(checkout).map(knowledgePrefix);
  return [
    { checkout, prefix: "" },
    ...loaded.map((prefix) => ({ checkout: checkout.inner(prefix), prefix })),
  ];
}

/** Returns the name as the project spells it. */
async function requireKnowledge(cairn: Cairn, typed: string): Promise<string> {
  const { name, kind } = await cairn.project(typed).state();
  if (kind === "knowledge") return name;
  throw new CairnError("invalid", `${name} is not a knowledge project.`, {
    hint: "Run `cairn projects` to see each project's kind.",
  });
}
