/** A number of bytes that work in flight shares. Whatever fits goes ahead, so small work never waits behind large. */
export class Allowance {
  private free: number;
  private readonly waiting = new Set<() => void>();

  constructor(private readonly total: number) {
    this.free = total;
  }

  /** Waits for `bytes`, or for the total if that is less. Gives the function that hands them back, or undefined once `giveUp` aborts. */
  take(bytes: number, giveUp: AbortSignal): Promise<(() => void) | undefined> {
    const share = Math.min(bytes, this.total);
    const handBack = () => {
      this.free += share;
      for (const enter of this.waiting) enter();
    };
    return new Promise((resolve) => {
      const leave = (result?: () => void) => {
        this.waiting.delete(enter);
        giveUp.removeEventListener("abort", enter);
        resolve(result);
      };
      const enter = () => {
        if (giveUp.aborted) return leave();
        if (share > this.free) return;
        this.free -= share;
        leave(handBack);
      };
      this.waiting.add(enter);
      giveUp.addEventListener("abort", enter);
      enter();
    });
  }
}
