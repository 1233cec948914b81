import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";

/** One commit for each format that has been released. Add to it with each release, and never take one away. */
export const RELEASES = [{ version: "0.1.0", commit: "165000f62183d273e6abf413a8767064bbfa0ff9" }];

const CACHE = resolve(".cache/releases");

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, stdio: "pipe" });
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** The command line of a release, built from this repository's history the first time. */
export function buildRelease({ commit }) {
  const dir = join(CACHE, commit);
  if (!existsSync(dir)) {
    mkdirSync(CACHE, { recursive: true });
    const draft = mkdtempSync(`${dir}-`);
    try {
      unpack(commit, draft);
      providePackages(draft);
      run(draft, process.execPath, "scripts/build.js");
      // Another test may have built it meanwhile.
      if (!existsSync(dir)) renameSync(draft, dir);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  providePackages(dir);
  return join(dir, "dist", "cairn.cjs");
}

function unpack(commit, dir) {
  try {
    run(".", "git", "cat-file", "-e", commit);
  } catch {
    // The clone is shallow.
    run(".", "git", "fetch", "--quiet", "origin", commit);
  }
  run(".", "git", "archive", "--output", join(dir, "source.tar"), commit);
  run(dir, "tar", "-xf", "source.tar");
  rmSync(join(dir, "source.tar"));
}

/** Links the packages that are installed here in the release's versions, and installs only the others. */
function providePackages(dir) {
  const { packages } = readJson(dir, "package-lock.json");
  const { dependencies, devDependencies, optionalDependencies } = packages[""];
  const versionAt = (path) => existsSync(path) && readJson(path, "package.json").version;
  const others = {};
  for (const name of Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies })) {
    const [link, installed] = [join(dir, "node_modules", name), resolve("node_modules", name)];
    const { version, optional } = packages[`node_modules/${name}`] ?? { optional: true };
    if (versionAt(link) === version || (optional && !existsSync(installed))) continue;
    const isHere = versionAt(installed) === version;
    if (!isHere) others[name] = version;
    mkdirSync(dirname(link), { recursive: true });
    rmSync(link, { force: true });
    symlinkSync(
      isHere ? installed : join(CACHE, `packages-of-${packages[""].version}`, "node_modules", name),
      link,
    );
  }
  if (Object.keys(others).length === 0) return;
  const store = join(CACHE, `packages-of-${packages[""].version}`);
  if (!existsSync(store)) {
    mkdirSync(store);
    writeFileSync(join(store, "package.json"), "{}");
  }
  const wanted = Object.entries(others).map(([name, version]) => `${name}@${version}`);
  run(
    store,
    "npm",
    "install",
    "--prefix=.",
    "--save-exact",
    "--ignore-scripts",
    "--no-audit",
    "--prefer-offline",
    ...wanted,
  );
}
