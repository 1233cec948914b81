import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { lacks } from "../../support/needs.ts";

const run = promisify(execFile);
const WRITERS = "openpyxl, xlsxwriter, docx, pptx, PIL";
/** LibreOffice ignores the arguments past about 250. */
const FILES_PER_START = 200;

/** The first Python on the PATH that has the writers. */
export const pythonPath = spawnSync("which", ["-a", "python3"], { encoding: "utf8" })
  .stdout.split("\n")
  .find((path) => path && spawnSync(path, ["-c", `import ${WRITERS}`]).status === 0);

export function lacksPythonWriters() {
  return !pythonPath && lacks(`python3 with ${WRITERS}`);
}

export function lacksOfficePrograms() {
  return lacksPythonWriters() || lacks("soffice");
}

/** A folder that is removed after the test file. Call it at the top level. `CAIRN_TEST_KEEP=1` leaves it to look at. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "cairn-office-"));
  afterAll(() => {
    if (process.env.CAIRN_TEST_KEEP) console.warn(`Kept ${folder}`);
    else rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

/** Runs a script, given by its path or URL. It gets `input` as JSON on its standard input, and may print JSON. */
export async function python(script, input) {
  const running = run(pythonPath, ["-B", script.pathname ?? script], { maxBuffer: 2 ** 30 });
  running.child.stdin.end(JSON.stringify(input ?? null));
  const { stdout } = await running;
  return stdout ? JSON.parse(stdout) : undefined;
}

/**
 * Opens files of different names in LibreOffice and saves them into `folder`, by default in the format that they have.
 * Returns the new paths, and throws if a file does not open. A start takes seconds, so pass many files at once.
 */
export async function libreOffice(files, folder, format = extname(files[0] ?? "").slice(1)) {
  // A profile of its own keeps it from handing the work to another LibreOffice that is running.
  const profile = pathToFileURL(join(folder, "..", "libreoffice-profile"));
  mkdirSync(folder, { recursive: true });
  for (let at = 0; at < files.length; at += FILES_PER_START) {
    const options = [`-env:UserInstallation=${profile}`, "--headless", "--convert-to", format];
    await run("soffice", [...options, "--outdir", folder, ...files.slice(at, at + FILES_PER_START)]);
  }
  const saved = files.map((file) => join(folder, `${basename(file, extname(file))}.${format.split(":")[0]}`));
  const failed = files.filter((_, at) => !existsSync(saved[at]));
  if (failed.length > 0) throw new Error(`LibreOffice did not open ${failed.join(", ")}`);
  return saved;
}

/** For each file, where it breaks the rules of a package, by a checker that shares no code with the drivers. */
export function brokenRules(files) {
  return python(new URL("check_package.py", import.meta.url), files);
}
