import type { Texts } from "../../../../engine/node.ts";
import { mapSides, otherWriter, type Sides, WRITERS, type Writer } from "../../../../sides.ts";
import { pageSetupOf } from "../read/headers.ts";
import type { Version } from "../read/version.ts";
import { changedParts } from "./other-parts.ts";
import { canBeCarried, type PropertyChanges } from "./properties.ts";

/** A clash that only one side's whole file can settle. */
export interface WholeClash {
  where: string;
  texts: Texts;
}

/** LibreOffice drops these where it lacks the module for them, or cannot read them. */
const EASILY_LOST = new Map([
  ["m:oMath", "equations"],
  ["c:chart", "charts"],
  ["dgm:relIds", "diagrams"],
  ["o:OLEObject", "embedded objects"],
  ["w:altChunk", "embedded documents"],
]);

/**
 * The sides whose package holds every edit that cannot be carried over, the better one first: one that LibreOffice
 * did not write has lost nothing. There are none, and a clash, if each side has such an edit.
 */
export function possibleCarriers(
  versions: Sides<Version>,
  properties: PropertyChanges,
): { carriers: Writer[]; clash?: WholeClash } {
  const changed = { theirs: changedParts(versions.theirs), mine: changedParts(versions.mine) };
  const [theirs = [], mine = []] = WRITERS.map((side) => [
    ...[...changed[side].keys()].filter(
      (name) => changed[otherWriter(side)].get(name) !== changed[side].get(name),
    ),
    ...properties
      .filter((one) => one.origin === versions[side] && !canBeCarried(one))
      .map(({ name }) => name),
  ]);
  if (theirs.length > 0 && mine.length > 0) {
    const [first, second] = [theirs, mine].map((names) => `changed ${names.join(" and ")}`) as [
      string,
      string,
    ];
    const where = [...new Set([...theirs, ...mine])].join(" and ");
    return { carriers: [], clash: { where, texts: { base: "as it was", theirs: first, mine: second } } };
  }
  if (theirs.length + mine.length > 0) return { carriers: [theirs.length > 0 ? "theirs" : "mine"] };
  const isWorse = (side: Writer) => Number(versions[side].isFromLibreOffice);
  return { carriers: WRITERS.toSorted((a, b) => isWorse(a) - isWorse(b)) };
}

/** A new section break divides the page setup in two, and nothing tells for which part the other writer's edit was meant. */
export function pageSectionClashes(versions: Sides<Version>, agree: boolean): WholeClash[] {
  const setups = mapSides(versions, pageSetupOf);
  const texts = mapSides(setups, (all) => all.map((setup, at) => `Section ${at + 1}: ${setup}`).join("\n"));
  const clashes = (side: Writer) =>
    setups[side].length !== setups.base.length && texts[otherWriter(side)] !== texts.base;
  const isAgreed = agree && texts.theirs === texts.mine;
  return !isAgreed && WRITERS.some(clashes) ? [{ where: "the page sections", texts }] : [];
}

/** Nothing tells whether an object that one side lacks after LibreOffice converted it was deleted, or lost. */
export function lostObjectClashes(
  versions: Sides<Version>,
  winner: Writer | "base" | undefined,
): WholeClash[] {
  const suspects = WRITERS.filter((side) => versions[side].isConverted && side !== winner);
  return [...EASILY_LOST].flatMap(([element, name]) => {
    const counts = mapSides(
      versions,
      ({ root }) => root.document.split(new RegExp(`<${element}[\\s/>]`)).length - 1,
    );
    const loser = suspects.find((side) => counts[side] < Math.min(counts.base, counts[otherWriter(side)]));
    const note = (side: string) =>
      side === loser ? ": the others were deleted, or lost by LibreOffice" : "";
    const texts = mapSides(counts, (count, side) => `has ${count}${note(side)}`);
    return loser ? { where: `the ${name}`, texts } : [];
  });
}
