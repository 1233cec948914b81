import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import pLimit from "p-limit";
import { afterAll, beforeAll } from "vitest";
import { useServer } from "../checkout/support.ts";
import { pythonPath } from "./support/programs.ts";

export const BOOK = "model.xlsx";
export const MEMO = "quarterly memo.docx";
export const DECK = "pitch.pptx";

export const ROWS = [
  ["Item", "Amount", "Owner"],
  ["Rent", 100, "Ada"],
  ["Wages", 200, "Bo"],
  ["Travel", 300, "Cy"],
  ["Total", "=SUM(B2:B4)", null],
];
export const PARAGRAPHS = ["Sales rose in spring. Costs fell by a tenth.", "The board meets on Monday."];
export const TITLES = ["Market", "Product", "Team"];

/** `ROWS` with other values in cells such as `B2`. */
export function rowsWith(cells) {
  return ROWS.map((row, at) => row.map((value, column) => cells["ABC"[column] + (at + 1)] ?? value));
}

/** A server and the writers of doors.py, for one test file. */
export function useOffice() {
  const { server, desk } = useServer();
  const oneAtATime = pLimit(1);
  const python = {};
  beforeAll(() => {
    const writer = spawn(pythonPath, ["-B", "test/office/doors.py"], { stdio: ["pipe", "pipe", "inherit"] });
    Object.assign(python, {
      input: writer.stdin,
      answers: createInterface(writer.stdout)[Symbol.asyncIterator](),
    });
  });
  afterAll(() => void python.input.end());

  const office = (action, file, argument = null) =>
    oneAtATime(async () => {
      python.input.write(`${JSON.stringify([action, file, argument])}\n`);
      return JSON.parse((await python.answers.next()).value);
    });

  /** Runs an action on a copy of `bytes`, and gives its answer, or else the file's new bytes. */
  const withBytes = async (action, path, bytes, argument) => {
    const file = join(server.sandbox.folder(), path);
    writeFileSync(file, bytes);
    return (await office(action, file, argument)) ?? readFileSync(file);
  };
  const bytesAt = async (project, path, at) => Buffer.from((await project.read(path, { at })).bytes);

  return {
    server,
    office,
    withBytes,
    bytesAt,
    atHead: async (action, project, path) => withBytes(action, path, await bytesAt(project, path)),
    /** A project with a workbook, a memo and a deck, and that many checkouts that hold the real files. */
    async team(size = 2, rows = ROWS) {
      const project = await server.project({
        [BOOK]: await withBytes("workbook", BOOK, "", rows),
        [MEMO]: await withBytes("document", MEMO, "", PARAGRAPHS),
        [DECK]: await withBytes("deck", DECK, "", TITLES),
      });
      const open = async (_, index) => {
        const one = await desk(project, `agent-${index}`);
        await one.download("");
        const edit = (action, path, argument) => office(action, one.path(path), argument);
        return Object.assign(one, { edit, set: (cells) => edit("set_cells", BOOK, cells) });
      };
      return [project, ...(await Promise.all(Array.from({ length: size }, open)))];
    },
  };
}
