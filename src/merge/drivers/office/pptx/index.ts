import type { Budget } from "../../../budget.ts";
import { refusalOf } from "../../../driver.ts";
import { diffTree } from "../../../engine/diff-tree.ts";
import { mergeTree } from "../../../engine/merge-tree.ts";
import { isCombined } from "../../../engine/node.ts";
import { mapSides, type Sides, WRITERS, type Writer } from "../../../sides.ts";
import type { OfficeFormat } from "../format.ts";
import type { Package } from "../package.ts";
import { arrange } from "./arrange.ts";
import { type Item, type Property, propertyOf } from "./model.ts";
import { baseNode, type ItemNode, versionNode } from "./nodes.ts";
import { keyBase, pairVersion } from "./pairing.ts";
import { CannotCombine, planOf, propertiesOf } from "./plan.ts";
import { addsOnlyMastersOf, DESIGN, isRewritten, newDeck, readDeck } from "./read/deck.ts";
import { readBack } from "./read-back.ts";
import { writeDeck } from "./write/deck.ts";

export const pptx: OfficeFormat = {
  name: "deck",
  root: "p:presentation",

  merge(packages, options) {
    const { roots, nodes, rewritten } = compare(packages, options.budget, options.agree ?? options.undo);
    const tree = mergeTree(nodes, options);
    if (tree.clashCount > 0 && !options.winner) return refusalOf(tree);
    try {
      if (!isCombined(tree.merged)) return { merged: (tree.merged as ItemNode).item.deck.pkg.clone() };
      const carrier = carrierOf(propertiesOf(tree.merged), roots, rewritten);
      const plan = arrange(planOf(tree.merged, carrier), options.winner !== undefined);
      const merged = writeDeck(plan, roots[carrier].deck);
      readBack(plan, merged, roots[carrier].deck);
      return { merged };
    } catch (error) {
      if (!(error instanceof CannotCombine) || options.winner) throw error;
      return {
        reason: error.message,
        clashes: [{ where: error.where, base: null, theirs: null, mine: null }],
      };
    }
  },

  diff(before, after, budget) {
    const { nodes } = compare({ base: before, theirs: after, mine: before }, budget);
    return diffTree(nodes.base, nodes.theirs, budget).map((edit) =>
      edit.before === edit.after ? { ...edit, after: `${edit.after} (formatted differently)`.trim() } : edit,
    );
  },

  follow(before, after, places, budget) {
    const { roots } = compare({ base: before, theirs: after, mine: before }, budget);
    const slidesOf = ({ children }: Item) => children.filter(({ type }) => type === "slide");
    const [olds, news] = [slidesOf(roots.base), slidesOf(roots.theirs)];
    return places.map(({ page = 0 }) => {
      const index = news.findIndex(({ base, isUnsure }) => base && base === olds[page - 1] && !isUnsure);
      return index < 0 ? undefined : { kind: "page", page: index + 1 };
    });
  },
};

function compare(packages: Sides<Package>, budget: Budget, agree = false) {
  const base = newDeck(packages.base);
  const rewritten = mapSides(packages, (pkg) => pkg !== packages.base && isRewritten(base, newDeck(pkg)));
  const roots = mapSides(packages, (pkg) => readDeck(newDeck(pkg, rewritten.theirs || rewritten.mine)));
  keyBase(roots.base);
  for (const side of WRITERS)
    pairVersion(roots.base, roots[side], { side, keepsIds: !rewritten[side], budget });
  const nodes = mapSides(roots, (root, side) =>
    side === "base" ? baseNode(root) : versionNode(root, { isRewritten: rewritten[side], agree }),
  );
  return { roots, nodes, rewritten };
}

/**
 * The version whose package the result starts from. It must have the masters and settings that the merge chose, since
 * those cannot be carried over. A rewritten one is preferred, since only there can an edit go unseen.
 */
function carrierOf(chosen: Property[], roots: Sides<Item>, rewritten: Sides<boolean>): Writer {
  const isFirstMade = ({ name, isMadeOnDemand }: Property) =>
    isMadeOnDemand && !propertyOf(roots.base, name)?.exact;
  const needed = chosen.filter((property) => !property.slot && !property.getsLost && !isFirstMade(property));
  const lacking = (side: Writer) =>
    needed.find(
      ({ name, exact, item }) =>
        propertyOf(roots[side], name)?.exact !== exact &&
        !(name === DESIGN && addsOnlyMastersOf(roots[side].deck, roots.base.deck, item.deck)),
    );
  const carrier = (rewritten.mine && !rewritten.theirs ? WRITERS.toReversed() : WRITERS).find(
    (side) => !lacking(side),
  );
  if (carrier) return carrier;
  throw new CannotCombine(
    [lacking("theirs")?.name ?? ""],
    "both sides changed the deck's masters or settings",
  );
}
