import { ATTRIBUTES, exceptionRule } from "../../model/attributes.ts";
import { contractError } from "../../model/contract.ts";
import type { CairnError, Violation } from "../../model/errors.ts";
import { shellQuoted } from "../../system/shell.ts";
import type { LfsRules } from "./lfs-rules.ts";

/** A suggested command covers this many paths. The next refusal covers the rest. */
const MAX_PATHS_MENDED = 50;

/** A refusal in Git's terms, with the command that moves raw files to LFS where that is the remedy. */
export function pushRefusal(violations: Violation[]): CairnError {
  const raw = pathsOf(violations.filter(({ rule }) => rule === "binary" || rule === "maxTextBytes"));
  if (raw.length === 0)
    return contractError(violations, "Rewrite the commits without what is named here, then push again.");
  // git-lfs has no escapes that hold both in this option and in the rule that it writes.
  const patterns = raw.map((path) => `/${path.replace(/[ ,"#*[\\\]]/g, "?")}`);
  const include = `--include=${shellQuoted(patterns.join(","))}`;
  return contractError(
    violations,
    advice(["git lfs install", `git lfs migrate import ${include}`, "git lfs checkout"]),
  );
}

/** The command that makes files and `.gitattributes` agree. `git lfs track` would write bad rules for odd names. */
export function lfsRulesAdvice(violations: Violation[], rules: LfsRules): string {
  const paths = pathsOf(violations);
  const unconverted = paths.filter((path) => rules.inLfs(path)).map(shellQuoted);
  const missing = paths
    .filter((path) => !rules.inLfs(path))
    .map((path) => shellQuoted(exceptionRule(path, true)));
  const convert = [
    "git lfs install",
    `git --literal-pathspecs add --renormalize -- ${unconverted.join(" ")}`,
  ];
  const track = [`printf '%s\\n' '' ${missing.join(" ")} >> ${ATTRIBUTES}`, `git add ${ATTRIBUTES}`];
  return advice([
    ...(unconverted.length > 0 ? convert : []),
    ...(missing.length > 0 ? track : []),
    'git commit -m "Mend LFS rules"',
  ]);
}

const pathsOf = (violations: Violation[]) => violations.slice(0, MAX_PATHS_MENDED).map(({ path }) => path);
const advice = (commands: string[]) => `Run \`${commands.join(" && ")}\`, then push again.`;
