import type { ClashingMove } from "../../../merge/files/rebase.ts";
import type { Conflict } from "../../../model/errors.ts";
import { sameVersion, type Version } from "../../../model/version.ts";

/**
 * How a path relates to the head. Its base is the version that the working file was edited from.
 * In any state the file may differ from its base: that is an edit, which a scan finds and nothing stores.
 */
export type PathState =
  /** Its base is the head's version. */
  | "current"
  /** It has a base of its own, from which the next sync or submit merges. */
  | "behind"
  /** It has no base, and is never merged: a different file of that name at the head is a conflict. */
  | "unrelated"
  /** Syncs and submits leave it alone until it is resolved. */
  | "conflicted";

export type PathEvent =
  /** A sync has brought the head's version into the file. */
  | "synced"
  /** A sync could not replace the file. */
  | "held"
  /** The server has accepted the file. What was sent is its base until the reply is applied. */
  | "submitted"
  /** The file now stems from another version, as after the user's own `git pull`. */
  | "rebased"
  /** Nothing tells what the file was edited from. */
  | "baseLost"
  | "clashed"
  | "resolved";

/** An event that is not listed for a state gives the path its new base, and leaves it in that state. */
export const TRANSITIONS: Record<PathState, Partial<Record<PathEvent, PathState>>> = {
  current: {
    held: "behind",
    submitted: "behind",
    rebased: "behind",
    baseLost: "unrelated",
    clashed: "conflicted",
  },
  behind: { synced: "current", baseLost: "unrelated", clashed: "conflicted" },
  unrelated: { synced: "current", submitted: "behind", rebased: "behind", clashed: "conflicted" },
  conflicted: { resolved: "behind" },
};

/** Null stands for no file. */
export type PathVersions = [path: string, version: Version | null][];

export interface OpenConflict extends Pick<Conflict, "path" | "reason" | "clashes" | "moreClashes"> {
  /** The version that the writer was shown. Resolving moves the base to it, and no further. */
  theirs: Version | null;
  /** The id of the working file when the conflict arose. */
  mine?: string;
  move?: ClashingMove;
  /** The ids of the files that were written to `_conflicts/`, to tell whether somebody has edited them. */
  shown?: { base?: string; theirs?: string; merged?: string };
}

/** The paths that are not current, as `state.json` and the journal hold them. */
export interface StoredPaths {
  bases: PathVersions;
  conflicts: OpenConflict[];
  /** The unrelated paths. One stays listed while it is in conflict. */
  blind?: string[];
}

/** The state of every path in a checkout. It changes only through `apply`. */
export class PathStates {
  private readonly ownBases: Map<string, Version | null>;
  private readonly conflictByPath: Map<string, OpenConflict>;
  private readonly unrelated: Set<string>;

  constructor(
    { bases, conflicts, blind }: StoredPaths,
    private readonly headVersion: (path: string) => Version | undefined,
  ) {
    this.ownBases = new Map(bases);
    this.conflictByPath = new Map(conflicts.map((conflict) => [conflict.path, conflict]));
    this.unrelated = new Set(blind);
  }

  stateOf(path: string): PathState {
    if (this.conflictByPath.has(path)) return "conflicted";
    if (this.isUnrelated(path)) return "unrelated";
    return this.ownBases.has(path) ? "behind" : "current";
  }

  /**
   * Two rules go beyond the table. A path that would be behind is current if `base` is the head's version,
   * and an unrelated path stays unrelated for as long as it has no base.
   */
  apply(event: PathEvent, path: string, base: Version | undefined, conflict?: OpenConflict): void {
    const before = this.stateOf(path);
    const after = TRANSITIONS[before][event] ?? before;
    if (after === "current" || sameVersion(base, this.headVersion(path))) this.ownBases.delete(path);
    else this.ownBases.set(path, base ?? null);
    if (after !== "conflicted") this.conflictByPath.delete(path);
    else if (conflict) this.conflictByPath.set(path, conflict);
    if (after === "unrelated" || event === "baseLost") this.unrelated.add(path);
  }

  baseOf(path: string): Version | undefined {
    return this.ownBases.has(path) ? (this.ownBases.get(path) ?? undefined) : this.headVersion(path);
  }

  /** The bases that differ from the head's versions. */
  get bases(): ReadonlyMap<string, Version | null> {
    return this.ownBases;
  }

  get conflicts(): OpenConflict[] {
    return [...this.conflictByPath.values()];
  }

  /** The paths that the next sync will try to bring to the head's version. */
  behind(): string[] {
    return [...this.ownBases.keys()].filter((path) => !this.conflictByPath.has(path)).sort();
  }

  /** Whether a path is unrelated, or was so before its conflict. */
  isUnrelated(path: string): boolean {
    return this.unrelated.has(path) && !this.baseOf(path);
  }

  /** The blobs that later merges will need. */
  neededBlobs(): Set<string> {
    const shown = this.conflicts.flatMap(({ theirs, move }) => [theirs, move?.base, move?.theirs]);
    return new Set([...this.ownBases.values(), ...shown].flatMap((version) => version?.oid ?? []));
  }

  toJSON(): StoredPaths {
    const blind = [...this.unrelated].filter((path) => this.isUnrelated(path));
    return { bases: [...this.ownBases], conflicts: this.conflicts, ...(blind.length > 0 && { blind }) };
  }
}
