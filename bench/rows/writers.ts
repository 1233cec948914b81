import { flushDisk, time, times } from "../support/measure.ts";
import type { Row, Sample } from "./row.ts";

const WRITERS = 16;
/** A shorter race would end before a server's background work begins, and give too few waits for a p99. */
const API_RACE_MS = 1000;

/** Lands one change, and gives the number of attempts. */
type Writer = () => Promise<number>;

/** All writers at once, each landing its changes one after another. The time is per landed change. */
export async function race(writers: Writer[], changesEach: number, atLeastMs = 0): Promise<Required<Sample>> {
  const end = performance.now() + atLeastMs;
  const landings: Required<Sample>["landings"] = [];
  async function keepWriting(write: Writer) {
    for (let change = 0; change < changesEach || performance.now() < end; change++) {
      const start = performance.now();
      const attempts = await write();
      landings.push({ ms: performance.now() - start, attempts });
    }
  }
  const ms = await time(() => Promise.all(writers.map(keepWriting)));
  return { ms: ms / landings.length, landings };
}

/** A whole race takes some peers minutes, so two writers do the warm-up. */
const entrants = <T>(writers: T[], round: number) => (round === 0 ? writers.slice(0, 2) : writers);

export const cliWriters = (changesEach: number): Row => ({
  title: `${WRITERS} CLI writers, per landed change`,
  samples: 3,
  async prepare(trial) {
    const dirs: string[] = [];
    while (dirs.length < WRITERS) dirs.push(await trial.checkout());
    const writers = dirs.map((dir) => () => {
      trial.edit(dir);
      return trial.contender.submit(dir);
    });
    return async (round) => {
      for (const dir of dirs) await trial.contender.sync(dir);
      flushDisk();
      return race(entrants(writers, round), changesEach);
    };
  },
});

export const apiWriters = (changesEach: number): Row => ({
  title: `${WRITERS} API writers, per landed change`,
  samples: 3,
  needs: "commit",
  async prepare(trial) {
    const writers = times(
      WRITERS,
      () => () => trial.contender.commit?.(...trial.addition()) as Promise<number>,
    );
    return (round) => race(entrants(writers, round), changesEach, API_RACE_MS);
  },
});
