import { flushDisk, interleave, median, sum } from "../support/measure.ts";
import { figure, medianAndP99, ratio, startTable } from "../support/report.ts";
import type { Row, Sample, Trial } from "./row.ts";

/** Each contender's samples, by its name. Cairn comes first. */
type Results = Map<string, Sample[]>;

/** Runs each row on every contender that can do it, and prints the tables. */
export async function compare(trials: Trial[], rows: Row[], samples?: number): Promise<void> {
  const names = trials.map(({ contender }) => contender.name);
  const files = figure(Object.keys(trials[0].expected).length);
  const printRow = startTable(
    `${files} notes. Median (p99) in ms; a ratio is how many times as fast Cairn is.`,
    ["Work", "Samples", ...names, "Against the fastest", "Against Gitea"],
  );
  const races: string[][] = [];
  for (const row of rows) {
    const rounds = samples ?? row.samples;
    const results = await runRow(trials, row, rounds);
    printRow([row.title, String(rounds), ...describeTimes(names, results)]);
    races.push(...describeRaces(row, results));
  }
  if (races.length === 0) return;
  const columns = ["Work", "Server", "Landed", "Attempts", "Refusals", "Wait for one change"];
  races.forEach(startTable("Where writers race. Waits are median (p99) in ms.", columns));
}

export async function runRow(trials: Trial[], { needs, prepare }: Row, rounds: number): Promise<Results> {
  const able = trials.filter(({ contender }) => !needs || contender[needs]);
  const samplers = [];
  for (const trial of able) samplers.push(await prepare(trial));
  flushDisk();
  const samples = await interleave(samplers, rounds);
  for (const trial of able) await trial.verify();
  return new Map(able.map(({ contender }, index) => [contender.name, samples[index]]));
}

function describeTimes(names: string[], results: Results): string[] {
  const timesOf = (name: string) => results.get(name)?.map(({ ms }) => ms) ?? [];
  const [cairn, ...peers] = [...results.keys()].map((name) => median(timesOf(name)));
  return [
    ...names.map((name) => (results.has(name) ? medianAndP99(timesOf(name)) : "")),
    peers.length > 0 ? ratio(Math.min(...peers), cairn) : "",
    results.has("Gitea") ? ratio(median(timesOf("Gitea")), cairn) : "",
  ];
}

function describeRaces({ title }: Row, results: Results): string[][] {
  return [...results].flatMap(([name, samples]) => {
    const landings = samples.flatMap((sample) => sample.landings ?? []);
    if (landings.length === 0) return [];
    const attempts = sum(landings.map((landing) => landing.attempts));
    const counts = [landings.length, attempts, attempts - landings.length].map(figure);
    return [[title.split(",")[0], name, ...counts, medianAndP99(landings.map(({ ms }) => ms))]];
  });
}
