import { type ArchivedEpoch, holdsSeq, LINGER_MS } from "../../storage/ledger/epoch.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import { crashPoint } from "../../system/crash-point.ts";
import { retryOnNewHead } from "../accept/retry.ts";
import type { DerivedStores } from "../derived-stores.ts";
import type { Project } from "../project.ts";
import { tryUpdateMaintenanceState } from "./maintenance-state.ts";
import { Rebuild } from "./rebuild.ts";

const DAY_MS = 24 * 3600 * 1000;

/** What freeing would leave of the archive. */
interface Plan {
  kept: ArchivedEpoch[];
  /** The labelled changes that only an expired epoch holds. */
  rescues: { seq: number; source: ArchivedEpoch }[];
}

/**
 * Takes the epochs that are past `archiveDays` off the ledger. A contract that keeps less waits for `graceMs`.
 * Each labelled change in them first gets an epoch of its own, which holds only that change's files.
 */
export async function freeEpochs(project: Project, derived: DerivedStores, graceMs: number): Promise<void> {
  const planAt = (head: Head) => planFor(project, derived, head, graceMs);
  if (!(await planAt(await project.head()))) return;
  await derived.run("beforeFreeing", project);
  await Rebuild.run(project, async (rebuild) => {
    const rescued = await rescue(project, rebuild, (await planAt(await project.head()))?.rescues ?? []);
    const outcome = await retryOnNewHead(project, async (from) => {
      // Made anew for each try: whoever labels an archived change moves the head afterwards.
      const plan = await planAt(from);
      if (!plan) return from;
      const copies = plan.rescues.map((wanted) => rescued.get(keyOf(wanted)));
      if (!rebuild.isValid(from) || !copies.every((copy) => copy !== undefined)) return "void";
      const archive = [...plan.kept, ...copies].sort(
        (a, b) => Number(!a.isLabelled) - Number(!b.isLabelled) || a.seq - b.seq,
      );
      // A purge that is under way knows nothing of the new epochs, so it must start again.
      const notes = {
        unswept: from.maintenance?.unswept ?? "freed",
        ...(copies.length > 0 && { claims: undefined }),
      };
      const head = await tryUpdateMaintenanceState(project, from, notes, { archive });
      crashPoint("collect:freed");
      return head;
    });
    return outcome === "void" ? undefined : outcome;
  });
}

/** Undefined if there is nothing to free. */
async function planFor(
  project: Project,
  derived: DerivedStores,
  head: Head,
  graceMs: number,
): Promise<Plan | undefined> {
  const { archiveDays } = head.contract;
  if (Date.now() - (head.maintenance?.shortenedAtMs ?? 0) < graceMs || archiveDays === null) return undefined;
  const archive = await project.archive();
  const limitMs = Date.now() - Math.max(archiveDays * DAY_MS, Math.min(LINGER_MS, graceMs));
  const expired = archive.slice(0, archive.findLastIndex(({ closedAtMs }) => closedAtMs <= limitMs) + 1);
  if (expired.length === 0) return undefined;
  const labelled = new Set(await derived.keptSeqs(project.id));
  const kept = archive.filter(
    (epoch, at) => at >= expired.length || (epoch.isLabelled && labelled.has(epoch.seq)),
  );
  if (kept.length === archive.length) return undefined;
  const rescues = [...labelled].flatMap((seq) => {
    const source = expired.find((epoch) => holdsSeq(epoch, seq));
    return source && ![...kept, head].some((epoch) => holdsSeq(epoch, seq)) ? { seq, source } : [];
  });
  return { kept, rescues };
}

async function rescue(
  project: Project,
  rebuild: Rebuild,
  rescues: Plan["rescues"],
): Promise<Map<string, ArchivedEpoch>> {
  if (rescues.length > 0) await rebuild.claim(rescues.length);
  const epochs = new Map<string, ArchivedEpoch>();
  for (const { seq, source } of rescues) {
    const copyUpTo = await rebuild.begin(source, {
      firstSeq: seq,
      rootMessage: `The files as of change ${seq}`,
    });
    const copy = await copyUpTo({ ...source, seq, commit: await project.commitAt(source, seq) });
    const { closedAtMs } = source;
    epochs.set(keyOf({ seq, source }), {
      ...copy,
      bytes: project.repository(copy.epoch).bytes(),
      closedAtMs,
      isLabelled: true,
    });
  }
  return epochs;
}

/** A purge renumbers every epoch, so a copy from before it is never used. */
function keyOf({ seq, source }: Plan["rescues"][number]): string {
  return `${seq} ${source.epoch}`;
}
