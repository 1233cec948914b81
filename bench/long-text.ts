// What long text costs: an append at each size, and a merge, undo, diff, blame and edit. Needs Linux.

import { measureAppends } from "./long-text/appends.ts";
import { FORMATS } from "./long-text/texts.ts";
import { measureWork } from "./long-text/work.ts";
import { readOptions } from "./support/options.ts";
import { printMachine } from "./support/report.ts";

const { rows, formats, mib, samples } = readOptions({
  rows: ["appends", "merges"],
  formats: Object.keys(FORMATS),
  mib: undefined,
  samples: 10,
});
printMachine();
if (rows.includes("appends")) await measureAppends(mib ? [mib] : [0.01, 4, 7, 100], samples);
if (rows.includes("merges")) await measureWork(formats, mib ? [mib] : [7, 70, 250]);
process.exit();
