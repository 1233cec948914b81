import { json } from "node:stream/consumers";
import { type SigningKeys, signCredential } from "../../api/credential.ts";
import type { CellLink } from "../../control/cells.ts";
import type { Grant } from "../../model/access.ts";
import { CairnError, type Problem } from "../../model/errors.ts";
import type { Directory } from "./directory.ts";
import { CREDENTIAL_HEADER, type RelayRequest, relay } from "./relay.ts";

export const CELL_PROJECTS = "/cell/projects";
export const CELL_INBOX = "/cell/inbox";
/** No token has this id, so only the control plane's own credentials carry it. */
export const CONTROL_PLANE = "control-plane";

/** How the control plane reaches a cell that runs in other processes. */
export function remoteCell(cell: string, directory: Directory, keys: SigningKeys): CellLink {
  const send = async <T = void>(method: string, projectId: string, body: object, path = CELL_PROJECTS) => {
    const grant: Grant = {
      projectId,
      projectName: "",
      tokenId: CONTROL_PLANE,
      actor: { name: "cairn", kind: "agent" },
      role: "owner",
    };
    const credential = await signCredential({ grant, expiresAtMs: Date.now() + 60_000 }, "replica", keys);
    const call = { cell, projectId, credential, method, path, body };
    return callCell<T>(directory, { ...call, isRepeatable: method !== "POST" || path === CELL_INBOX });
  };
  return {
    async isUp() {
      for (const url of await directory.nodesFor("git", cell, cell))
        if (await directory.isUp(url)) return true;
      return false;
    },
    createProject: (id, kind) => send("PUT", id, { kind }),
    forkProject: async (id, sourceId, at) => (await send<{ seq: number }>("POST", id, { sourceId, at })).seq,
    inbox: (grants, limit) => send("POST", grants[0]?.projectId ?? "", { grants, limit }, CELL_INBOX),
    deleteProject: (id) => send("DELETE", id, {}),
  };
}

interface CellCall extends Pick<RelayRequest, "method" | "path" | "isRepeatable"> {
  cell: string;
  projectId: string;
  credential: string;
  body: object;
}

/** Sends JSON to a replica that holds a project, and gives its answer. */
export async function callCell<T>(directory: Directory, call: CellCall): Promise<T> {
  const { cell, projectId, credential, method, path, isRepeatable } = call;
  const body = Buffer.from(JSON.stringify(call.body));
  const reply = await relay(directory, {
    nodes: () => directory.nodesFor("git", cell, projectId),
    method,
    path,
    headers: { [CREDENTIAL_HEADER]: credential, "content-length": body.length },
    body,
    isRepeatable,
    waitMs: 1500,
  });
  const answer = (await json(reply)) as Problem;
  if (reply.statusCode !== 200) throw new CairnError(answer.code, answer.detail, answer);
  return answer as T;
}
