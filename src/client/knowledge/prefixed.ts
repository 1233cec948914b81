import { CairnError } from "../../model/errors.ts";
import { KNOWLEDGE_FOLDER } from "../../model/paths.ts";

/** One part of a checkout: the project itself, or a knowledge project that is loaded in it. */
export interface Prefixed {
  /** What goes before its paths: nothing, or `_knowledge/NAME/`. */
  prefix: string;
}

/** The keys under which results hold paths. */
const PATH_KEYS = new Set(
  "path paths from movedTo merged incoming heldBack changedOnDisk behind copies discarded repaired kept base theirs".split(
    " ",
  ),
);

export function knowledgePrefix(name: string): string {
  return `${KNOWLEDGE_FOLDER}/${name}/`;
}

/** The part that a file or folder lies in. The project itself comes first in `parts`. */
export function partContaining<Part extends Prefixed>(parts: Part[], path: string): Part | undefined {
  return parts.findLast(({ prefix }) => `${path}/`.startsWith(prefix));
}

/** The parts that `paths` reach, each with its share of them. No paths at all reach every part. */
export function splitByPart<Part extends Prefixed>(
  all: Part[],
  paths: string[] = [],
): (Part & { paths: string[] })[] {
  const parts = all.map((part) => ({ ...part, paths: [] as string[] }));
  for (const path of paths) {
    const asFolder = path === "" ? "" : `${path}/`;
    const below = parts.filter(({ prefix }) => prefix.startsWith(asFolder));
    for (const part of below) part.paths.push("");
    const owner = below.length === 0 && partContaining(parts, path);
    if (owner) owner.paths.push(path.slice(owner.prefix.length));
  }
  return parts.filter((part) => paths.length === 0 || part.paths.length > 0);
}

/** Runs `work` in one part, and adds the part's prefix to the paths in its result or error. */
export async function inPart<Result>({ prefix }: Prefixed, work: () => Promise<Result>): Promise<Result> {
  try {
    return prefixed(prefix, await work());
  } catch (error) {
    throw prefixedError(prefix, error);
  }
}

/** A copy of a result, with `prefix` before each path in it. */
export function prefixed<Result>(prefix: string, result: Result): Result {
  const addPrefix = (value: unknown, isPath: boolean): unknown => {
    if (typeof value === "string") return isPath ? prefix + value : value;
    if (Array.isArray(value)) return value.map((item) => addPrefix(item, isPath));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      // The `base` and `theirs` of a clash are texts.
      Object.entries(value).map(([key, item]) => [
        key,
        key === "clashes" ? item : addPrefix(item, PATH_KEYS.has(key)),
      ]),
    );
  };
  return prefix === "" ? result : (addPrefix(result, false) as Result);
}

export function prefixedError(prefix: string, thrown: unknown): CairnError {
  const error = CairnError.from(thrown);
  if (prefix === "") return error;
  // A proposal's id, unlike a path, does not tell which project it is in.
  const hint = error.hint.replace(
    /`cairn proposal [^`]+/g,
    (line) => `${line} --project ${prefix.split("/")[1]}`,
  );
  return new CairnError(error.code, `In ${prefix}: ${error.message}`, {
    ...prefixed(prefix, error.toJSON()),
    hint,
  });
}

/** The first result, with the second's lists added to its own. */
export function joinLists<Result extends object>(first: Result, second: Result): Result {
  const lists = Object.entries(second).filter(([, value]) => Array.isArray(value));
  const joined = lists.map(([key, list]) => [key, [...((first[key as keyof Result] as []) ?? []), ...list]]);
  return { ...first, ...Object.fromEntries(joined) };
}
