import { z } from "zod";
import { API, type Endpoints } from "./endpoint.ts";

const Healthy = z.object({ ok: z.literal(true) });

export const serverEndpoints = {
  downloadClient: {
    method: "GET",
    path: "/cairn.cjs",
    needs: "nothing",
    summary: "Download the client as one file",
    description: "It needs only Node and Git: `node cairn.cjs checkout NAME`.",
    reply: "text/javascript",
  },

  health: {
    method: "GET",
    path: "/healthz",
    needs: "nothing",
    summary: "Whether the process runs",
    reply: Healthy,
  },

  readiness: {
    method: "GET",
    path: "/readyz",
    needs: "nothing",
    summary: "Whether the back ends of its roles answer",
    reply: Healthy,
  },

  metrics: {
    method: "GET",
    path: "/metrics",
    needs: "nothing",
    summary: "Metrics for Prometheus",
    reply: "text/plain",
  },

  openApi: {
    method: "GET",
    path: `${API}/openapi.json`,
    needs: "nothing",
    summary: "This API as an OpenAPI document",
    reply: z.looseObject({}),
  },
} as const satisfies Endpoints;
