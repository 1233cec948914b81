// A scripted agent. It runs under `cairn run`, in a checkout of its own.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { EDITS } from "./edits.js";

const [name] = process.argv.slice(2);
// A workbook arrives as a pointer.
if (existsSync("plan.xlsx")) execFileSync("cairn", ["download", "plan.xlsx"]);
EDITS[name](".");

// All have edited the same version before any of them saves.
console.log("edited");
await text(process.stdin);
