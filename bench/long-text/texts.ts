import { appendFileSync, writeFileSync } from "node:fs";

const scrambled = (n: number) => (Math.imul(n, 0x9e3779b1) >>> 0).toString(16);
const moment = (n: number) => new Date(1.7e12 + n * 1000).toISOString();

export const FORMATS = {
  log: {
    head: "",
    line: (n: number) => `${moment(n)} INFO job=${n}; trace=${scrambled(n)} state=open took ${n % 977} ms\n`,
  },
  csv: {
    head: "id,time,customer,trace,state,amount\n",
    line: (n: number) => `${n};,${moment(n)},"Shop ${n % 5003}, Ltd",${scrambled(n)},open,${n % 977}.50\n`,
  },
  jsonl: {
    head: "",
    line: (n: number) =>
      `${JSON.stringify({ id: `${n};`, time: moment(n), trace: scrambled(n), state: "open" })}\n`,
  },
};

/** Returns the number of lines. */
export function writeText(file: string, format: string, mib: number): number {
  const { head, line } = FORMATS[format];
  writeFileSync(file, head);
  let count = 0;
  for (let size = 0; size < mib * 1024 ** 2; ) {
    const batch = Array.from({ length: mib < 1 ? 10 : 1000 }, () => line(count++)).join("");
    appendFileSync(file, batch);
    size += batch.length;
  }
  return count;
}
