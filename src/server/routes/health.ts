import { z } from "zod";
import { CairnError } from "../../model/errors.ts";
import { Reply } from "../http/reply.ts";
import { publicRoute } from "../http/route.ts";

const Healthy = z.object({ ok: z.literal(true) });

/** On loopback, the public address is the process's own, and reaches nobody else. */
function isPublic(publicUrl: string, host = ""): boolean {
  const { hostname } = new URL(publicUrl);
  return (
    !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname) &&
    host.toLowerCase().replace(/:\d+$/, "") === hostname
  );
}

export const healthRoutes = [
  publicRoute(
    { method: "GET", path: "/healthz", summary: "Whether the process runs", reply: Healthy },
    () => ({ ok: true }),
  ),

  publicRoute(
    { method: "GET", path: "/readyz", summary: "Whether the back ends of its roles answer", reply: Healthy },
    async ({ parts }) => {
      await parts.checkReady();
      return { ok: true };
    },
  ),

  publicRoute(
    { method: "GET", path: "/metrics", summary: "Metrics for Prometheus", reply: "text/plain" },
    async ({ parts, message }) => {
      const { publicUrl } = parts.config;
      if (publicUrl && isPublic(publicUrl, message.headers.host))
        throw new CairnError("not-found", "Metrics are not served at the public address.", {
          hint: "Scrape each process at its own address.",
        });
      const { registry } = parts.metrics;
      return new Reply(await registry.metrics(), registry.contentType);
    },
  ),
];
