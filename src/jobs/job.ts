import { turnTaker } from "../collections/turns.ts";
import type { Pool } from "./pool.ts";
import type { Helpers } from "./serve-jobs.ts";

/** Within these, comparing or merging texts takes a few milliseconds. */
const MAX_LIGHT_LENGTH = 32 * 1024;
const MAX_LIGHT_LINES = 1000;

class TooHeavy extends Error {}

/**
 * Work that may be too heavy for the server's main thread. It must be listed in the worker's program.
 * Its input and result, and what passes through its helpers, must survive `structuredClone`.
 * Without a pool, as in a backup, all work stays inline.
 */
export class Job<Input, Result, Given extends Helpers = Record<never, never>> {
  /** No change waits for it. */
  private readonly isReader: boolean;

  constructor(
    /** A noun, which refusals use. */
    readonly name: string,
    readonly work: (input: Input, helpers: Given) => Result | Promise<Result>,
    { isReader = false } = {},
  ) {
    this.isReader = isReader;
  }

  /** Starts inline, and starts again in a worker on meeting a long text. So its helpers may only read. */
  async run(pool: Pool | undefined, input: Input, helpers = {} as Given): Promise<Result> {
    if (!pool || isHeavy(input)) return this.runInWorker(pool, input, helpers);
    try {
      return await this.work(input, whileLight(helpers));
    } catch (error) {
      if (error instanceof TooHeavy) return this.runInWorker(pool, input, helpers);
      throw error;
    }
  }

  /** Throws `OverLimit` when it needs too much memory or time. */
  async runInWorker(pool: Pool | undefined, input: Input, helpers = {} as Given): Promise<Result> {
    return pool
      ? pool.run(this.name, input, helpers, { isReader: this.isReader })
      : this.work(input, helpers);
  }
}

/** Many short texts stay inline, with other requests let in between them. */
function whileLight<Given extends Helpers>(helpers: Given): Given {
  const takeTurns = turnTaker();
  const watched: Helpers = {};
  for (const [name, help] of Object.entries(helpers)) {
    watched[name] = async (...args) => {
      const value = await help(...args);
      if (isHeavy(value)) throw new TooHeavy();
      await takeTurns();
      return value;
    };
  }
  return watched as Given;
}

function isHeavy(value: unknown): boolean {
  if (typeof value === "string" || Buffer.isBuffer(value))
    return value.length > MAX_LIGHT_LENGTH || hasManyLines(value);
  return typeof value === "object" && value !== null && Object.values(value).some(isHeavy);
}

function hasManyLines(text: string | Buffer): boolean {
  if (text.length <= MAX_LIGHT_LINES) return false;
  return text.toString("latin1").split(/\r\n?|\n/, MAX_LIGHT_LINES + 1).length > MAX_LIGHT_LINES;
}
