import type { IncomingMessage } from "node:http";
import { FETCH_RESULT, gitEndpoints, PUSH_RESULT } from "../../api/git.ts";
import { requireRole } from "../../model/access.ts";
import { answerPush } from "../../service/transport/receive-pack.ts";
import { advertise, answerFetch, type ProtocolVersion } from "../../service/transport/smart-http.ts";
import { decodedBody } from "../http/body.ts";
import { Reply } from "../http/reply.ts";
import { routesOf } from "../http/route.ts";

const MAX_FETCH_REQUEST_BYTES = 32 * 1024 ** 2;
/** JGit compresses a push that fits its buffer. The contract limits a pack, but a refused one is still read to its end. */
const MAX_GZIPPED_PUSH_BYTES = 1024 ** 3;

export const gitRoutes = routesOf(gitEndpoints, {
  async gitDiscover({ project, grant, query: { service }, message }) {
    if (service === "git-receive-pack") requireRole(grant.role, "write");
    return new Reply(
      await advertise(project, grant, service, versionOf(message)),
      `application/x-${service}-advertisement`,
    );
  },

  async gitFetch(call) {
    const answer = (body: Buffer) => answerFetch(call.project, call.grant, body, versionOf(call.message));
    return new Reply(await call.parts.bodies.withBytes(call, MAX_FETCH_REQUEST_BYTES, answer), FETCH_RESULT);
  },

  async gitPush({ project, grant, message }) {
    const body = decodedBody(
      message,
      message.headers["content-encoding"] ? MAX_GZIPPED_PUSH_BYTES : Infinity,
    );
    return new Reply(await answerPush(project, grant, body), PUSH_RESULT);
  },
});

function versionOf({ headers }: IncomingMessage): ProtocolVersion {
  return headers["git-protocol"]?.includes("version=2") ? 2 : 0;
}
