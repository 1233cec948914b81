import { CairnError } from "../model/errors.ts";
import { isExclusion, splitGlobs } from "../model/glob.ts";
import { isWithinGlobs } from "../model/glob-lists.ts";

/** Exclusions add up along a chain of tokens, and each is tried on every path written. */
const MAX_GLOBS = 100;

/** The paths of a token minted by one that holds `held`. It inherits every exclusion. */
export function narrowerPaths(held: string[] | null, wanted: string[] | undefined): string[] | null {
  if (!held || !wanted) return wanted ?? held;
  const { included, excluded } = splitGlobs(held);
  const asked = wanted.filter((glob) => !isExclusion(glob));
  const wider = asked.find((glob) => !isWithinGlobs(glob, included) || isWithinGlobs(glob, excluded));
  if (wider !== undefined) {
    const message = `This token may write only ${held.join(", ")}, so it cannot grant ${wider}.`;
    throw new CairnError("forbidden", message, { hint: "Name the same paths, or ones inside them." });
  }
  const paths = [
    ...new Set([...(asked.length > 0 ? asked : included), ...[...held, ...wanted].filter(isExclusion)]),
  ];
  if (paths.length <= MAX_GLOBS) return paths;
  throw new CairnError(
    "invalid",
    `With the exclusions that it inherits, a token may have ${MAX_GLOBS} globs.`,
    {
      hint: "Name fewer, or mint it with an earlier token.",
    },
  );
}
