import { z } from "zod";
import type { Endpoints } from "./endpoint.ts";

/** `{repository}` is the project's name and `.git`. */
export const REPOSITORY = "/git/{repository}";

export const FETCH_RESULT = "application/x-git-upload-pack-result";
export const PUSH_RESULT = "application/x-git-receive-pack-result";

export const gitEndpoints = {
  gitDiscover: {
    method: "GET",
    path: `${REPOSITORY}/info/refs`,
    needs: "read",
    summary: "Git: discovery",
    description: "The repository is `NAME.git`. Git sends the token as the password of Basic authentication.",
    query: z.object({ service: z.enum(["git-upload-pack", "git-receive-pack"]) }),
    reply: "application/x-git-upload-pack-advertisement",
    otherReplies: { "2XX": "application/x-git-receive-pack-advertisement", default: "text/plain" },
  },

  gitFetch: {
    method: "POST",
    path: `${REPOSITORY}/git-upload-pack`,
    needs: "read",
    summary: "Git: clone and fetch",
    repeat: "safe",
    reply: FETCH_RESULT,
  },

  gitPush: {
    method: "POST",
    path: `${REPOSITORY}/git-receive-pack`,
    needs: "write",
    summary: "Git: push",
    repeat: "safe",
    reply: PUSH_RESULT,
  },
} as const satisfies Endpoints;
