import { unreachable, uploadPack } from "../../git/fetch.ts";
import { malformed, packet, readSection, section } from "../../git/pkt-line.ts";
import { MAIN, NO_COMMIT } from "../../git/refs.ts";
import type { Repository } from "../../git/repository.ts";
import type { Grant } from "../../model/access.ts";
import { ByteReader } from "../../system/byte-reader.ts";
import type { Project } from "../project.ts";

type GitServiceName = "git-upload-pack" | "git-receive-pack";
export type ProtocolVersion = 0 | 2;

const MAX_REQUEST_LINES = 500_000;
const COMMON = "side-band-64k ofs-delta object-format=sha1 agent=cairn";
const CAPABILITIES = {
  "git-upload-pack": `${COMMON} multi_ack_detailed no-done thin-pack shallow deepen-since deepen-relative no-progress filter allow-reachable-sha1-in-want symref=HEAD:${MAIN}`,
  "git-receive-pack": `${COMMON} report-status quiet atomic no-thin`,
};
const VERSION_2 = [
  "version 2",
  "agent=cairn",
  "ls-refs=unborn",
  "fetch=shallow filter",
  "object-format=sha1",
];

/** The one ref comes from the ledger, so discovery starts no process. */
export async function advertise(
  project: Project,
  grant: Grant,
  service: GitServiceName,
  version: ProtocolVersion,
): Promise<Buffer> {
  project.cell.caches.advertisedHeads.delete(readerKey(grant));
  if (service === "git-upload-pack" && version === 2) return section(VERSION_2);
  const commit = await headToAdvertise(project, grant);
  const names = service === "git-upload-pack" ? ["HEAD", MAIN] : [MAIN];
  const [first, ...rest] = commit
    ? names.map((name) => `${commit} ${name}`)
    : [`${NO_COMMIT} capabilities^{}`];
  return Buffer.concat([
    section([`# service=${service}`]),
    section([`${first}\0${CAPABILITIES[service]}`, ...rest]),
  ]);
}

/** Serves only what the head's history reaches: a repository may hold objects of changes that never landed. */
export async function answerFetch(
  project: Project,
  grant: Grant,
  body: Buffer,
  version: ProtocolVersion,
): Promise<Buffer | AsyncIterable<Buffer>> {
  const lines = await readSection(new ByteReader([body]), MAX_REQUEST_LINES);
  if (lines.length === 0) return Buffer.alloc(0);
  if (version === 2 && lines.includes("command=ls-refs"))
    return listRefs(await headToAdvertise(project, grant), lines);
  const head = await project.head();
  const isFetch = version === 2 ? lines.includes("command=fetch") : lines[0]?.startsWith("want ");
  if (!isFetch) throw malformed("it asks for nothing that is served here");

  const advertised = project.cell.caches.advertisedHeads.get(readerKey(grant));
  const wasJustArchived =
    advertised &&
    advertised.epoch !== head.epoch &&
    (await project.archive()).some(({ epoch }) => epoch === advertised.epoch);
  for (const { epoch, commit } of wasJustArchived ? [head, advertised] : [head]) {
    const repository = project.repository(epoch);
    const wants = [...idsAfter("want ", lines), ...(await boundariesToCross(repository, lines))];
    if (commit && (await unreachable(repository, commit, wants)).length === 0)
      return uploadPack(repository, { head: commit, body, version });
  }
  return packet("ERR That is not in this project's history. Fetch main again.\n");
}

async function headToAdvertise(project: Project, grant: Grant): Promise<string | null> {
  const head = await project.head();
  project.cell.caches.advertisedHeads.set(readerKey(grant), head);
  return head.commit;
}

function readerKey({ projectId, tokenId }: Grant): string {
  return `${projectId} ${tokenId}`;
}

function idsAfter(keyword: string, request: string[]): string[] {
  return request
    .filter((line) => line.startsWith(keyword))
    .map((line) => line.slice(keyword.length, keyword.length + NO_COMMIT.length).toLowerCase());
}

/** Asked for unlimited depth, Git sends the history behind any commit that the client calls its boundary. */
async function boundariesToCross({ objects }: Repository, request: string[]): Promise<string[]> {
  if (!request.some((line) => /^deepen (?!\d{1,9}$)/.test(line))) return [];
  const claimed = idsAfter("shallow ", request).filter((id) => /^[0-9a-f]{40}$/.test(id));
  const held = await Promise.allSettled(claimed.map((id) => objects.info(id)));
  return claimed.filter((_, index) => held[index]?.status === "fulfilled");
}

function listRefs(commit: string | null, request: string[]): Buffer {
  const prefixes = request.filter((line) => line.startsWith("ref-prefix ")).map((line) => line.slice(11));
  const isWanted = (name: string) =>
    prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix));
  const refs = [];
  if (isWanted("HEAD") && (commit || request.includes("unborn")))
    refs.push(`${commit ?? "unborn"} HEAD symref-target:${MAIN}`);
  if (isWanted(MAIN) && commit) refs.push(`${commit} ${MAIN}`);
  return section(refs);
}
