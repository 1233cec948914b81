import type { Package } from "./package.ts";

const RELATIONSHIP_ID = /\s(?:r:\w+|o:relid)\s*=\s*["']([^"']+)["'](?=[^<>]*>)/g;

/** The parts that no chain of relationships from the package leads to. */
export function orphansOf(pkg: Package): string[] {
  const reached = new Set([""]);
  for (const part of reached)
    for (const { target, isExternal } of pkg.relationships(part)) if (!isExternal) reached.add(target);
  return pkg.names().filter((name) => !reached.has(name));
}

/** Removes the parts that have become orphans. `kept` names those that were so before. */
export function dropOrphans(pkg: Package, kept = new Set<string>()): void {
  for (const name of orphansOf(pkg)) if (!kept.has(name)) pkg.remove(name);
}

/** Removes the relationships that the part's XML used in `original`, and uses no more. */
export function dropUnusedRelationships(pkg: Package, part: string, original: Package): void {
  if (!original.has(part)) return;
  const [before, now] = [usedIds(original, part), usedIds(pkg, part)];
  pkg.unrelate(part, ({ id }) => before.has(id) && !now.has(id));
}

function usedIds(pkg: Package, part: string): Set<string> {
  return new Set(Array.from(pkg.text(part).matchAll(RELATIONSHIP_ID), ([, id]) => id as string));
}

/** Where a package breaks the rules of content types and relationships, for which Office would offer to repair it. */
export function packageFaults(pkg: Package): string[] {
  const faults: string[] = [];
  for (const part of ["", ...pkg.names()]) {
    if (part && !pkg.contentType(part)) faults.push(`${part} has no content type`);
    const ids = new Set<string>();
    for (const { id, target, isExternal } of pkg.relationships(part)) {
      if (ids.has(id)) faults.push(`${part} has two relationships ${id}`);
      if (!isExternal && !pkg.has(target)) faults.push(`${part} refers to ${target}, which is missing`);
      ids.add(id);
    }
    for (const id of part && pkg.isXml(part) ? usedIds(pkg, part) : [])
      if (!ids.has(id)) faults.push(`${part} uses the relationship ${id}, which is missing`);
  }
  return faults;
}
