import { join, relative } from "node:path";
import { CairnError } from "../model/errors.ts";
import { shellQuoted } from "../system/shell.ts";
import { count, printable } from "./format.ts";
import type { Invocation } from "./invocation.ts";

const MAX_PATHS_NAMED = 20;
const MAX_MESSAGE_CHARS = 200;

/** Adds to a submit's conflict the command that saves its other files, ready to paste in the same folder. */
export function withSaveOthersHint(thrown: unknown, invocation: Invocation): unknown {
  if (!(thrown instanceof CairnError) || !thrown.heldBack?.length) return thrown;
  const { heldBack } = thrown;
  const names = heldBack.map((path) => relative(process.cwd(), join(invocation.root ?? "", path)));
  const canName = names.length <= MAX_PATHS_NAMED && names.every((name) => name === showable(name));
  const [subject = ""] = invocation
    .required("message")
    .trim()
    .split(/[\r\n]/);
  const words = [
    ...["-m", showable(subject.slice(0, MAX_MESSAGE_CHARS).toWellFormed())],
    ...(invocation.has("strict") ? ["--strict"] : []),
    ...(canName ? [] : ["--skip-conflicts"]),
    ...(canName ? names : invocation.operands).map((name) => name.replace(/^-/, "./-")),
  ];
  const command = words.map((word) => (/^[\w./-]+$/.test(word) ? word : shellQuoted(word))).join(" ");
  const rest = `To save the rest now (${count(heldBack.length, "file")}): \`cairn submit ${command}\``;
  return new CairnError(thrown.code, thrown.message, { ...thrown.toJSON(), hint: `${thrown.hint} ${rest}` });
}

/** A hint has its commands between backticks. */
function showable(text: string): string {
  return printable(text).replaceAll("`", "'");
}
