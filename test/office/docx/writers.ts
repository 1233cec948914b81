import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { runMacro } from "../support/macro.ts";
import { libreOffice, python } from "../support/programs.ts";

export const PYTHON = "python-docx";
export const LIKE_WORD = "python-docx, with the traces that Word leaves";
export const THEN_SAVED = "python-docx, then saved by LibreOffice";
export const SAVED_FIRST = "saved by LibreOffice, then python-docx";
export const LIBRE_OFFICE = "LibreOffice";

const script = (name) => new URL(name, import.meta.url);

export const ROUTINES = readFileSync(script("edit_document.bas"), "utf8");

/** Whether the macro can make these edits. It makes only one, since it could not find the words that an earlier one changed. */
export function canEditInLibreOffice(edits) {
  const [[name, ...values] = []] = edits;
  const parameters = new RegExp(`Sub do_${name}\\((.*)\\)`).exec(ROUTINES)?.[1].split(",");
  return edits.length === 1 && parameters?.length === values.length;
}

export function readDocuments(files) {
  return python(script("read_document.py"), files);
}

/** Makes each job's `edits` to its file `from`, or to a new document, in its `program`. Returns the new files. */
export async function writeDocuments(jobs, folder) {
  const keyOf = ({ from, edits, program = PYTHON }) => JSON.stringify([from, edits, program]);
  const distinct = new Map(jobs.map((job) => [keyOf(job), job]));
  const files = await writeEach([...distinct.values()], folder);
  const byKey = new Map([...distinct.keys()].map((key, at) => [key, files[at]]));
  return jobs.map((job) => byKey.get(keyOf(job)));
}

/** Where LibreOffice saved a file on the way to `written`: that file, and what LibreOffice made of it. */
export function savesOf(written, { from, program }, folder) {
  if (program === THEN_SAVED) return [[join(folder, basename(written)), written]];
  return program === SAVED_FIRST ? [[from, join(folder, "saved", basename(from))]] : [];
}

async function writeEach(jobs, folder) {
  const saved = (file) => join(folder, "saved", basename(file));
  const using = (...programs) => jobs.filter(({ program = PYTHON }) => programs.includes(program));
  const fileOf = ({ name }) => join(folder, `${name}.docx`);
  await libreOffice([...new Set(using(SAVED_FIRST).map(({ from }) => from))], join(folder, "saved"));
  await python(
    script("edit_document.py"),
    using(PYTHON, LIKE_WORD, THEN_SAVED, SAVED_FIRST).map((job) => ({
      from: job.program === SAVED_FIRST ? saved(job.from) : job.from,
      to: fileOf(job),
      edits: job.program === LIKE_WORD ? [...job.edits, ["mimic_word", job.name]] : job.edits,
    })),
  );
  await libreOffice(using(THEN_SAVED).map(fileOf), join(folder, "saved"));
  const macroJobs = using(LIBRE_OFFICE).map((job) => ({
    from: job.from,
    statements: job.edits.map(([name, ...values]) => `do_${name}(${values.map(literal)})`),
    to: fileOf(job),
  }));
  if (macroJobs.length > 0) await runMacro(ROUTINES, macroJobs, folder);
  return jobs.map((job) => (job.program === THEN_SAVED ? saved(fileOf(job)) : fileOf(job)));
}

function literal(value) {
  return Array.isArray(value) ? `Array(${value.map(literal)})` : JSON.stringify(value);
}
