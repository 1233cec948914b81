import { type EvidenceReply, type EvidenceRequest, MAX_EVIDENCE_ASKED, type Standing } from "../api/wiki.ts";
import type { ControlPlane, Pass } from "../control/control-plane.ts";
import type { Grant } from "../model/access.ts";
import { isAbsent } from "../model/errors.ts";
import { MAX_PATH_BYTES } from "../model/paths.ts";
import { type Cited, citationKey } from "../model/wiki/marks.ts";
import type { GitService } from "../service/service.ts";
import { standingsIn } from "../service/wiki/evidence.ts";
import { callCell } from "./cluster/cell-link.ts";
import type { Directory } from "./cluster/directory.ts";

interface Reach {
  control: ControlPlane;
  directory: Directory;
  service: GitService;
  ownCell: string;
}

/** Looks at cited projects with the caller's own token, so that one that it cannot read is one that is not there. */
export async function lookAtEvidence(reach: Reach, grant: Grant, cited: Cited[]): Promise<Standing[]> {
  const byProject = new Map<string, Map<string, Cited>>();
  for (const citation of cited) {
    if (citation.path.length > MAX_PATH_BYTES) continue;
    const name = citation.project.toLowerCase();
    byProject.set(name, (byProject.get(name) ?? new Map()).set(citationKey(citation), citation));
  }
  const found = new Map<string, Standing | undefined>();
  for (const [name, wanted] of byProject) {
    try {
      const files = [...wanted.values()].map(({ seq, path }) => ({ seq, path }));
      const standings = await standingsAt(reach, name, await reach.control.passBeside(grant, name), files);
      for (const [index, key] of [...wanted.keys()].entries()) found.set(key, standings[index]);
    } catch (error) {
      if (!isAbsent(error)) throw error;
    }
  }
  return cited.map((citation) => found.get(citationKey(citation)) ?? "unknown");
}

async function standingsAt(reach: Reach, name: string, pass: Pass, files: EvidenceRequest["files"]) {
  if (pass.cell === reach.ownCell)
    return reach.service.visit(pass.projectId, (cited) => standingsIn(cited, files));
  const call = { ...pass, method: "POST", path: `/api/v1/projects/${name}/evidence`, isRepeatable: true };
  const standings: Standing[] = [];
  for (let start = 0; start < files.length; start += MAX_EVIDENCE_ASKED) {
    const body = { files: files.slice(start, start + MAX_EVIDENCE_ASKED) };
    standings.push(...(await callCell<EvidenceReply>(reach.directory, { ...call, body })).standings);
  }
  return standings;
}
