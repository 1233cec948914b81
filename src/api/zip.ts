import { z } from "zod";
import { At } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";

export const ZIP_TYPE = "application/zip";

const zip = {
  method: "GET",
  needs: "read",
  description: "It holds the real bytes, uncompressed, and is sent as it is made.",
  query: z.object({ at: At }),
  reply: ZIP_TYPE,
} as const;

export const zipEndpoints = {
  zipProject: { ...zip, path: `${PROJECT}/zip`, summary: "Download the whole project as a zip" },
  zipFolder: { ...zip, path: `${PROJECT}/zip/{path}`, summary: "Download a folder as a zip" },
} as const satisfies Endpoints;
