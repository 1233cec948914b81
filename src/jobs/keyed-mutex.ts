import pLimit, { type LimitFunction } from "p-limit";
import { getOrInsert } from "../collections/get-or-insert.ts";

/** Runs jobs that share a key one after the other. A key takes memory only while it has jobs. */
export class KeyedMutex {
  private readonly locks = new Map<string, { limit: LimitFunction; jobs: number }>();

  run<T>(key: string, job: () => Promise<T>): Promise<T> {
    const lock = getOrInsert(this.locks, key, () => ({ limit: pLimit(1), jobs: 0 }));
    lock.jobs++;
    return lock.limit(job).finally(() => --lock.jobs === 0 && this.locks.delete(key));
  }

  /** Waits for the jobs that are running or waiting now. */
  async drain(): Promise<void> {
    await Promise.all([...this.locks.values()].map(({ limit }) => limit(() => {})));
  }
}
