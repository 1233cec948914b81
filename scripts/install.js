// Installs the dependencies when they are missing or older than the lock file,
// so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import { lstatSync, mkdirSync, statSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * To build a package from a Git URL, npm runs `npm install` in a temporary clone, and lets it inherit
 * --global. That puts a link to the clone where the package belongs, so a folder must be put back.
 * Dependencies unpacked meanwhile would be lost. The one name under `bundleDependencies` in package.json
 * prevents that: npm finishes a package that bundles anything before it starts on the rest.
 */
function undoGlobalLink() {
  const place = join(
    execSync("npm root --global", { encoding: "utf8" }).trim(),
    process.env.npm_package_name,
  );
  if (!lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  unlinkSync(place);
  mkdirSync(place);
}

if (process.platform === "win32") {
  console.error(
    "Cairn does not run on Windows itself. Use it inside WSL: run `wsl --install`, then install Cairn there.",
  );
  process.exit(1);
}

const { _PACOTE_NO_PREPARE_: isFromGitUrl, npm_config_global, npm_config_location } = process.env;
if (isFromGitUrl && (npm_config_global === "true" || npm_config_location === "global")) undoGlobalLink();

if (modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json")) {
  // An install from a Git URL passes its own flags down through the environment.
  const here = "--global=false --location=project --prefix=. --dry-run=false";
  execSync(`npm ci --include=dev --include=optional --ignore-scripts ${here}`, { stdio: ["ignore", 2, 2] });
}
