import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { CairnError } from "../../model/errors.ts";
import { BUN_PACKAGES, type Platform } from "../../system/bun.ts";
import { shellQuoted } from "../../system/shell.ts";
import type { Executables } from "../executables/executables.ts";
import { RateLimit } from "../http/limits.ts";
import { Reply } from "../http/reply.ts";
import { type Route, route } from "../http/route.ts";

const TEXT = "text/plain; charset=utf-8";
const refusal = "The client has been downloaded too often just now.";

/** The one-line install and what it downloads. They need no token, and are no part of the API. */
export function installRoutes(executables: Executables): Route[] {
  const get = { method: "GET", needs: "nothing", reply: "text/plain" } as const;
  const built = (file: string) => readFile(join(executables.distDir, file), "utf8");
  const byAddress = new RateLimit({ perSecond: 0.5, burst: 30, refusal });
  const inAll = new RateLimit({ perSecond: 1, burst: 60, refusal });
  return [
    route({ ...get, path: "/install.sh", summary: "Install the client" }, async ({ origin }) => {
      const script = await built("bun/install.sh");
      return new Reply(
        script.replace("SERVER_URL", () => shellQuoted(origin)),
        TEXT,
      );
    }),
    route(
      { ...get, path: "/client/licences.txt", summary: "The licences of what the client holds" },
      async () => new Reply(await built("THIRD-PARTY-LICENCES.txt"), TEXT),
    ),
    route(
      { ...get, path: "/client/{platform}/cairn.sha256", summary: "An executable's checksum" },
      async (call) => {
        const { sha256 } = await executables.get(known(call.params.platform));
        return new Reply(`${sha256}  cairn\n`, TEXT);
      },
    ),
    route(
      {
        ...get,
        path: "/client/{platform}/cairn.gz",
        summary: "Download an executable",
        reply: "application/gzip",
      },
      async ({ params, message }) => {
        const platform = known(params.platform);
        byAddress.spend(message.socket.remoteAddress ?? "");
        inAll.spend("");
        const { file } = await executables.get(platform);
        const headers = { "content-length": (await stat(file)).size };
        return new Reply(createReadStream(file, { highWaterMark: 256 * 1024 }), "application/gzip", {
          headers,
        });
      },
    ),
  ];
}

function known(platform: string): Platform {
  if (Object.hasOwn(BUN_PACKAGES, platform)) return platform as Platform;
  throw new CairnError("not-found", "There is no executable for that platform.", {
    hint: `Name one of ${Object.keys(BUN_PACKAGES).join(", ")}. The client for Node is at /cairn.cjs.`,
  });
}
