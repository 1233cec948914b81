// What each writer does to the files of its own checkout, with ordinary file calls.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readPlan, writePlan } from "./workbook.js";

export function startBudget(dir) {
  writePlan(join(dir, "plan.xlsx"), [
    ["North", 400, 30],
    ["South", 250, 32],
    ["West", 310, 28],
  ]);
  writeFileSync(
    join(dir, "memo.md"),
    "# Next year's plan\n\nNorth will sell 400 units. South charges $32. We sell in three regions. West holds steady.\n",
  );
}

const budgetEdit = (editRows, old, replacement) => (dir) => {
  const [plan, memo] = [join(dir, "plan.xlsx"), join(dir, "memo.md")];
  const rows = readPlan(plan);
  editRows(rows);
  writePlan(plan, rows);
  writeFileSync(
    memo,
    readFileSync(memo, "utf8").replace(old, () => replacement),
  );
};

const logged = (name, edit) => (dir) => {
  edit(dir);
  appendFileSync(join(dir, "log.md"), `- The ${name} was here.\n`);
};

export const EDITS = {
  analyst: budgetEdit((rows) => rows[0].splice(1, 1, 460), "400", "460"),
  pricer: budgetEdit((rows) => rows[1].splice(2, 1, 35), "$32", "$35"),
  scout: budgetEdit((rows) => rows.splice(1, 0, ["East", 120, 31]), "three", "four"),
  manager: budgetEdit((rows) => rows[2].splice(1, 1, 340), "holds steady", "grows by a tenth"),
  optimist: logged("optimist", (dir) => writeFileSync(join(dir, "verdict.md"), "Expand.\n")),
  sceptic: logged("sceptic", (dir) => writeFileSync(join(dir, "verdict.md"), "Wait a quarter.\n")),
  librarian: logged("librarian", (dir) => {
    const names = readdirSync(dir).filter((name) => name.endsWith(".md"));
    writeFileSync(join(dir, "index.md"), names.map((name) => `- ${name}\n`).join(""));
    process.exitCode = 1;
  }),
};
