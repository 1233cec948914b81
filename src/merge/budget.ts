/** Thrown when work passes its budget. */
export class OverBudget extends Error {}

/** Bounds work by counting steps, not time, so that every machine gives the same answer. */
export class Budget {
  private left: number;

  /** A step is about one comparison of two lines. Steps also count against `parent`. */
  constructor(
    steps: number,
    private readonly parent?: Budget,
  ) {
    this.left = steps;
  }

  /** Below zero once it has run out. */
  get remaining(): number {
    return Math.min(this.left, this.parent?.remaining ?? this.left);
  }

  spend(steps: number): void {
    this.left -= steps;
    this.parent?.spend(steps);
    if (this.left < 0) throw new OverBudget("The work passed its bound.");
  }
}

/** What comparing the versions of one file may take. */
export function fileBudget(parent?: Budget): Budget {
  return new Budget(100_000_000, parent);
}

/** For a `catch`: gives `fallback` when the budget ran out, and throws any other error again. */
export function ifOverBudget<T>(error: unknown, fallback: T): T {
  if (error instanceof OverBudget) return fallback;
  throw error;
}
