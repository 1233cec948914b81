import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { requireRole } from "../../model/access.ts";
import { answerPush } from "../../service/transport/receive-pack.ts";
import { advertise, answerFetch, type ProtocolVersion } from "../../service/transport/smart-http.ts";
import { streamBody } from "../http/body.ts";
import { Reply } from "../http/reply.ts";
import { projectRoute } from "../http/route.ts";

/** `{repository}` is the project's name and `.git`. */
export const REPOSITORY = "/git/{repository}";

const MAX_FETCH_REQUEST_BYTES = 32 * 1024 ** 2;
const FETCH_RESULT = "application/x-git-upload-pack-result";
const PUSH_RESULT = "application/x-git-receive-pack-result";

export const gitRoutes = [
  projectRoute(
    {
      method: "GET",
      path: `${REPOSITORY}/info/refs`,
      role: "read",
      summary: "Git: discovery",
      description:
        "The repository is `NAME.git`. Git sends the token as the password of Basic authentication.",
      query: z.object({ service: z.enum(["git-upload-pack", "git-receive-pack"]) }),
      reply: "application/x-git-upload-pack-advertisement",
      otherReplies: { "2XX": "application/x-git-receive-pack-advertisement", default: "text/plain" },
    },
    async ({ project, grant, query: { service }, message }) => {
      if (service === "git-receive-pack") requireRole(grant.role, "write");
      return new Reply(
        await advertise(project, grant, service, versionOf(message)),
        `application/x-${service}-advertisement`,
      );
    },
  ),

  projectRoute(
    {
      method: "POST",
      path: `${REPOSITORY}/git-upload-pack`,
      role: "read",
      summary: "Git: clone and fetch",
      repeat: "safe",
      reply: FETCH_RESULT,
    },
    async (call) => {
      const answer = (body: Buffer) => answerFetch(call.project, call.grant, body, versionOf(call.message));
      return new Reply(
        await call.parts.bodies.withBytes(call, MAX_FETCH_REQUEST_BYTES, answer),
        FETCH_RESULT,
      );
    },
  ),

  projectRoute(
    {
      method: "POST",
      path: `${REPOSITORY}/git-receive-pack`,
      role: "write",
      summary: "Git: push",
      repeat: "safe",
      reply: PUSH_RESULT,
    },
    async ({ project, grant, message }) =>
      new Reply(await answerPush(project, grant, streamBody(message)), PUSH_RESULT),
  ),
];

function versionOf({ headers }: IncomingMessage): ProtocolVersion {
  return headers["git-protocol"]?.includes("version=2") ? 2 : 0;
}
