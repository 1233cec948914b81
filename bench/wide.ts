// Cairn alone on projects of awkward shapes, each at a tenth of its size and in full, and over a slow network.
import { AWS_ENV, Minio, Postgres } from "../test/support/services.ts";
import { measureDelay } from "./growth/delay.ts";
import { DOORS } from "./growth/doors.ts";
import { EDITED_FILES } from "./growth/edited-files.ts";
import { SHAPES, type Shape } from "./growth/shapes.ts";
import { Stopwatch } from "./growth/stopwatch.ts";
import { readOptions } from "./support/options.ts";
import { onExit, startCairn } from "./support/programs.ts";
import { figure, printMachine, ratio, startTable } from "./support/report.ts";

const shapes = { ...SHAPES, ...EDITED_FILES };
const { rows, doors, scale, db } = readOptions({
  rows: [...Object.keys(shapes), "delay"],
  doors: Object.keys(DOORS),
  scale: 1,
  db: ["sqlite", "postgres"],
});
const postgres = db[0] === "postgres" ? await new Postgres().start() : undefined;
const minio = postgres && (await new Minio().start());
for (const service of [postgres, minio]) onExit(() => service?.child.kill());

/** A new server for each size, so that neither inherits the other's caches or background work. */
async function stepsAt(shape: Shape, size: number): Promise<Map<string, number>> {
  const stores = postgres ? ["--db", await postgres.newDatabase(), "--objects", await minio.newBucket()] : [];
  const server = await startCairn(stores, postgres ? AWS_ENV : {});
  const watch = new Stopwatch();
  await shape.run(server, size, watch, doors);
  await server.remove();
  return watch.steps;
}

async function measureGrowth(shape: Shape, scale: number): Promise<void> {
  const sizes = [0.1, 1].map((part) => Math.ceil(shape.size * scale * part));
  const [small, large] = [await stepsAt(shape, sizes[0]), await stepsAt(shape, sizes[1])];
  const printRow = startTable(`${sizes.map(figure).join(" and ")} ${shape.unit}, in ms.`, [
    "Work",
    ...sizes.map(figure),
    "Growth",
  ]);
  for (const [step, before] of small) {
    const after = large.get(step) as number;
    printRow([step, figure(before), figure(after), ratio(after, before)]);
  }
}

printMachine();
for (const row of rows) await (row === "delay" ? measureDelay() : measureGrowth(shapes[row], scale));
await postgres?.remove();
await minio?.remove();
process.exit();
