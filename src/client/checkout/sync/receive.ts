import type { Starter, Update } from "../../../api/update.ts";
import { CairnError } from "../../../model/errors.ts";
import { pathViolation } from "../../../model/paths.ts";
import { sameVersion } from "../../../model/version.ts";
import { ByteReader } from "../../../system/byte-reader.ts";
import type { CallInput } from "../../sdk/api-client.ts";
import type { HttpResponse } from "../../sdk/http/transport.ts";
import { hasOpenProposals } from "../proposals/records.ts";
import { keepComments } from "../state/comments.ts";
import type { OutgoingChangeSet } from "../state/submission-record.ts";
import type { Workspace } from "../state/workspace.ts";
import { expanded } from "./shorten.ts";

type Submitting = Pick<CallInput<"submitAndUpdate">, "id" | "onUncertain"> & {
  body: OutgoingChangeSet;
  sendAfter: Promise<void>;
};

/** The position of an empty checkout, which the server answers with every file. */
const NOWHERE = { seq: 0 };

/**
 * Asks for the head, or with `submission` submits first, and stores the objects that come back. No working file changes.
 * `starter` is what a first checkout has in its cache.
 */
export async function requestUpdate(
  workspace: Workspace,
  submission?: Submitting,
  starter?: Starter,
): Promise<Update> {
  const { state } = workspace;
  const first = { starterSeq: starter?.seq, starterTree: starter?.tree };
  const from = state.unfinished === "fetch" ? first : state.head.isLost ? NOWHERE : state.head;
  const update = await request(workspace, from, submission);
  return update.isWhole || state.head.isLost ? compareWithIndex(workspace, update) : update;
}

/** Lists all the head's files, and stores all their objects again. */
export function requestAllFiles(workspace: Workspace): Promise<Update> {
  return request(workspace, NOWHERE);
}

function request(workspace: Workspace, from: object, submission?: Submitting): Promise<Update> {
  const { project, state } = workspace;
  const proposer = submission?.body.propose || hasOpenProposals(state) ? state.proposer : undefined;
  const query = { ...from, history: state.history || undefined, proposer, shorten: true };
  const { body, sendAfter, ...options } = submission ?? {};
  const call = project.requestFor(submission ? "submitAndUpdate" : "fetchUpdate", { query, ...options });
  return project.connection.request({ ...call, json: body, sendAfter }, (response) =>
    storeUpdate(workspace, response),
  );
}

async function storeUpdate(workspace: Workspace, response: HttpResponse): Promise<Update> {
  const { git, blobs, state } = workspace;
  const reader = new ByteReader(response.body);
  const update: Update = JSON.parse(await reader.line());
  const { head, parent, files, objects, pack } = update;
  const versions = files.flatMap(({ after }) => (after ? [after] : []));
  const isSafe =
    [...objects, ...versions].every(({ oid }) => /^\w+$/.test(oid)) &&
    objects.every(({ keeps }) => /^\w*$/.test(keeps?.of ?? "")) &&
    /^\w*$/.test(`${update.starter?.seq}${update.starter?.tree}`) &&
    /^[\w-]*$/.test(pack?.name ?? "");
  if (!isSafe || files.some(({ path }) => pathViolation(path))) {
    throw new CairnError("failed", "The server sent a name that no project may hold.", {
      hint: "Check that the address is a Cairn server's.",
    });
  }
  for (const { oid, type, size, keeps } of objects) {
    const sent = await reader.bytes(size);
    const bytes = keeps ? await expanded(workspace, keeps.of, keeps, sent, oid) : sent;
    git.writeObject(oid, type, bytes);
    if (type === "blob") blobs.remember(oid, bytes);
  }
  if (pack) {
    await git.writePackFile(`${pack.name}.pack`, reader.stream(pack.packBytes));
    await git.writePackFile(`${pack.name}.idx`, reader.stream(pack.indexBytes));
  }
  await reader.atEnd();
  keepComments(workspace.root, update.project ?? state.project, update.comments);
  if (update.starter && !pack) workspace.cache.copyStarter(update.starter, git.packDir);
  // Something has been purged or freed, and the cache may still hold it.
  if (update.isWhole) workspace.cache.clear();
  const lacksParent = !state.history && parent !== null && parent !== state.head.commit;
  if (head.commit && head.commit !== state.head.commit && lacksParent) git.markShallow(head.commit);
  return update;
}

/** Turns a list of all the head's files into what differs from this checkout's. */
function compareWithIndex({ index }: Workspace, update: Update): Update {
  const atHead = new Map(update.files.map(({ path, after }) => [path, after]));
  const files = [...new Set([...index.paths(), ...atHead.keys()])]
    .sort()
    .map((path) => ({ path, before: index.get(path), after: atHead.get(path) }))
    .filter(({ before, after }) => !sameVersion(before, after));
  const changed = new Set(files.map(({ path }) => path));
  return { ...update, files, documents: update.documents?.filter(({ path }) => changed.has(path)) };
}
