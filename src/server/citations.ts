import { type EvidenceReply, type EvidenceRequest, MAX_EVIDENCE_ASKED, type Standing } from "../api/wiki.ts";
import { groupBy } from "../collections/group-by.ts";
import { batchesOf } from "../collections/turns.ts";
import type { ControlPlane, Pass } from "../control/control-plane.ts";
import type { Finding } from "../knowledge/citations.ts";
import type { Knowledge } from "../knowledge/knowledge.ts";
import { type Cited, citationKey } from "../knowledge/pages/marks.ts";
import type { Grant } from "../model/access.ts";
import { isAbsent } from "../model/errors.ts";
import { MAX_PATH_BYTES } from "../model/paths.ts";
import type { GitService } from "../service/service.ts";
import { callCell } from "./cluster/cell-link.ts";
import type { Directory } from "./cluster/directory.ts";

interface LookupParts {
  control: ControlPlane;
  directory: Directory;
  service: GitService;
  knowledge: Knowledge;
  ownCell: string;
}

/** Uses the caller's own token, so a project that it cannot read looks the same as one that does not exist. */
export async function lookUpCitations(parts: LookupParts, grant: Grant, cited: Cited[]): Promise<Finding[]> {
  const possible = cited.filter(({ path }) => path.length <= MAX_PATH_BYTES);
  const distinct = new Map(possible.map((citation) => [citationKey(citation), citation]));
  const found = new Map<string, Finding>();
  for (const [name, wanted] of groupBy(distinct.values(), ({ project }) => project.toLowerCase())) {
    for (const holder of await parts.control.holdersOf(grant, name)) {
      const isOpen = (citation: Cited) => (found.get(citationKey(citation))?.standing ?? "lost") === "lost";
      const open = wanted.filter((citation) => isOpen(citation) && citation.seq <= holder.lastSeq);
      if (open.length === 0) continue;
      try {
        const files = open.map(({ seq, path }) => ({ seq, path }));
        const standings = await standingsAt(
          parts,
          holder.name,
          await parts.control.passBeside(grant, holder.name),
          files,
        );
        const renamedTo = holder.name.toLowerCase() === name ? undefined : holder.name;
        for (const [index, citation] of open.entries())
          found.set(citationKey(citation), { standing: standings[index] ?? "unknown", renamedTo });
      } catch (error) {
        if (!isAbsent(error)) throw error;
      }
    }
  }
  return cited.map((citation) => found.get(citationKey(citation)) ?? { standing: "unknown" });
}

async function standingsAt(parts: LookupParts, name: string, pass: Pass, files: EvidenceRequest["files"]) {
  if (pass.cell === parts.ownCell)
    return parts.service.visit(pass.projectId, (project) =>
      parts.knowledge.citedFiles.standings({ project }, files),
    );
  const call = { ...pass, method: "POST", path: `/api/v1/projects/${name}/evidence`, isRepeatable: true };
  const standings: Standing[] = [];
  for (const batch of batchesOf(files, MAX_EVIDENCE_ASKED)) {
    const body = { files: batch };
    standings.push(...(await callCell<EvidenceReply>(parts.directory, { ...call, body })).standings);
  }
  return standings;
}
