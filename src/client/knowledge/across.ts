import { CairnError, firstFew } from "../../model/errors.ts";
import type { Checkout } from "../checkout/checkout.ts";
import { partsOf } from "./loaded.ts";
import { inPart, joinLists, splitByPart } from "./prefixed.ts";

/** The seq of each loaded knowledge project that took part. */
export interface WithKnowledge {
  knowledge?: { project: string; seq?: number }[];
}

type Work<Result> = (checkout: Checkout, paths: string[]) => Promise<Result>;

/**
 * Does one thing in a checkout and in the knowledge loaded there, each with its own project, and joins the lists
 * of the results. Other fields, such as `seq`, come from the first project that `paths` reach.
 * @example await across(checkout, [], (part) => part.sync());
 */
export async function across<Result extends object>(
  checkout: Checkout,
  paths: string[],
  work: Work<Result>,
): Promise<Result & WithKnowledge> {
  const done = await inEach(checkout, paths, work);
  const knowledge = done
    .filter(({ project }) => project !== "")
    .map(({ project, result }) => ({ project, seq: (result as { seq?: number }).seq }));
  const proposal = done.map(({ result }) => (result as { proposal?: string }).proposal).find(Boolean);
  return {
    ...done.map(({ result }) => result).reduce(joinLists),
    ...(proposal && { proposal }),
    ...(knowledge.length > 0 && { knowledge }),
  };
}

/** A failure in one project does not stop the others. All failures are then thrown as one error. */
async function inEach<Result extends object>(root: Checkout, all: string[], work: Work<Result>) {
  const done = [];
  const errors = [];
  for (const { checkout, prefix, paths } of splitByPart(partsOf(root), all)) {
    const project = prefix.split("/")[1] ?? "";
    try {
      done.push({ project, result: await inPart({ prefix }, () => work(checkout, paths)) });
    } catch (error) {
      errors.push(CairnError.from(error));
    }
  }
  const [first] = errors;
  if (!first) return done;
  if (done.length + errors.length === 1) throw first;
  const results: { paths?: string[]; incoming?: string[] }[] = done.map(({ result }) => result);
  const paths = results.flatMap((result) => result.paths ?? []);
  const messages = [
    ...errors.map(({ message }) => message),
    ...(paths.length > 0 ? [`Done for ${firstFew(paths)}.`] : []),
  ];
  const incoming = [...results, ...errors].flatMap((result) => result.incoming ?? []);
  throw new CairnError(first.code, messages.join("\n"), {
    ...errors.map((error) => error.toJSON()).reduce(joinLists),
    incoming,
  });
}
