import { shortened } from "../../../../model/clashes.ts";
import type { Clash } from "../../../../model/errors.ts";
import type { Budget } from "../../../budget.ts";
import { WholeFileClash } from "../../../driver.ts";
import type { TreeOptions } from "../../../engine/merge-tree.ts";
import type { Texts } from "../../../engine/node.ts";
import type { Side } from "../../../sides.ts";

const MAX_CLASHES = 1000;

type Restored = Map<string, Map<number, Side>>;

/**
 * The clashes of one round of merging. Where a winner needs a line or sheet that the other side deleted, all places
 * shift, so that is noted here and the merge is made again.
 */
export class Clashes {
  readonly list: Clash[] = [];
  count = 0;
  readonly agree: boolean;
  readonly undo: boolean;
  readonly budget: Budget;
  needsAnotherRound = false;
  readonly #options: TreeOptions;
  readonly #restored: Restored;
  readonly #restoredNext: Restored;
  readonly #places = new Set<string>();

  constructor(options: TreeOptions, previous?: Clashes) {
    this.#options = options;
    this.undo = options.undo ?? false;
    this.agree = options.agree ?? this.undo;
    this.budget = options.budget;
    this.#restored = previous ? previous.#restoredNext : new Map();
    this.#restoredNext = structuredClone(this.#restored);
  }

  /** Records a clash, and returns the side to go on with. */
  add(where: string, texts: Texts): Side {
    if (!this.#places.has(where) && ++this.count <= MAX_CLASHES)
      this.list.push(shortened({ where, ...texts }));
    this.#places.add(where);
    return this.#options.winner ?? "mine";
  }

  /** Records a clash that a winner can only win with the whole file. */
  addUnsettled(where: string, texts: Texts): void {
    if (this.#options.winner) throw new WholeFileClash(`The two edits of ${where} cannot be settled apart.`);
    this.add(where, texts);
  }

  /** The indexes in one of the base's lists that are kept, each with the side whose version stands. */
  restored(list: string): Map<number, Side> {
    return this.#restored.get(list) ?? new Map();
  }

  restore(list: string, index: number, side: Side): void {
    const indexes = this.#restoredNext.get(list) ?? new Map<number, Side>();
    if (!this.#options.winner || indexes.has(index)) return;
    this.#restoredNext.set(list, indexes.set(index, side));
    this.needsAnotherRound = true;
  }
}
