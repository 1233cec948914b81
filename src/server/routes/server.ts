import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import manifest from "../../../package.json" with { type: "json" };
import { openApiDocument } from "../../api/openapi.ts";
import { serverEndpoints } from "../../api/server.ts";
import { CairnError } from "../../model/errors.ts";
import { Reply } from "../http/reply.ts";
import { routesOf } from "../http/route.ts";

export const serverRoutes = routesOf(serverEndpoints, {
  async downloadClient({ parts: { clientFile } }) {
    const { size } = await stat(clientFile);
    const headers = { "content-length": size, "content-disposition": 'attachment; filename="cairn.cjs"' };
    return new Reply(createReadStream(clientFile), "text/javascript; charset=utf-8", { headers });
  },

  health: () => ({ ok: true as const }),

  async readiness({ parts }) {
    await parts.checkReady();
    return { ok: true as const };
  },

  async metrics({ parts, message }) {
    const { publicUrl } = parts.config;
    if (publicUrl && isPublic(publicUrl, message.headers.host))
      throw new CairnError("not-found", "Metrics are not served at the public address.", {
        hint: "Scrape each process at its own address.",
      });
    const { registry } = parts.metrics;
    return new Reply(await registry.metrics(), registry.contentType);
  },

  openApi: () => openApiDocument(manifest.version),
});

/** Whether a request came to the public address. A loopback address does not count as public. */
function isPublic(publicUrl: string, host = ""): boolean {
  const { hostname } = new URL(publicUrl);
  return (
    !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname) &&
    host.toLowerCase().replace(/:\d+$/, "") === hostname
  );
}
