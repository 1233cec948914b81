import { hash } from "node:crypto";

/** Seeded choices. Each actor has its own, so a seed repeats what each tries, though not how they interleave. */
export class Dice {
  private readonly seed: string;
  private thrown = 0;

  constructor(seed: string) {
    this.seed = seed;
  }

  below(limit: number): number {
    return hash("md5", `${this.seed} ${this.thrown++}`, "buffer").readUInt32BE() % limit;
  }

  /** Dice for another, whose throws leave these as they are. */
  fork(name: string): Dice {
    return new Dice(`${this.seed} ${name}`);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }
}
