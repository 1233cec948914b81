import type { ProjectClient } from "../src/client/browser.ts";
import { isMostlyUtf8 } from "../src/model/encoding.ts";
import { useProject, useProjectQuery } from "./project-context.tsx";

/** More than any file that is kept as text by default, and little enough to parse in a blink. */
export const MAX_SHOWN_BYTES = 6_000_000;
/** A workbook, a Word file, a deck or a TIFF is fetched whole. A larger one shows only as text. */
export const MAX_OFFICE_BYTES = 50_000_000;

interface ShownText {
  text: string;
  truncated: boolean;
}

/** Which version of a file is meant: that at a seq, or what a proposal would make of it. */
export type Version = number | { proposal: string; revision: number };

export function urlOfVersion(project: ProjectClient, path: string, at: Version): string {
  if (typeof at === "number") return project.downloadUrl(path, { at });
  return project.proposedFileUrl(at.proposal, path, { revision: at.revision });
}

/** At most `maxBytes` of a file. The rest of a stored one is never fetched. */
export async function readStart(
  project: ProjectClient,
  path: string,
  at: Version | undefined,
  maxBytes: number,
) {
  if (typeof at === "object") {
    const bytes = await project.readProposed(at.proposal, path, { revision: at.revision });
    return { bytes: bytes.slice(0, maxBytes), truncated: bytes.length > maxBytes };
  }
  const { body, size } = await project.readStream(path, { at });
  const bytes = new Uint8Array(Math.min(size, maxBytes));
  let done = 0;
  for await (const part of body) {
    bytes.set(part.subarray(0, bytes.length - done), done);
    done += part.length;
    if (done >= maxBytes) break;
  }
  return { bytes, truncated: size > maxBytes };
}

/** The start of a file, in whatever encoding it was saved. */
export async function readText(project: ProjectClient, path: string, at: Version): Promise<ShownText> {
  const { bytes, truncated } = await readStart(project, path, at, MAX_SHOWN_BYTES);
  const encoding = isMostlyUtf8(bytes)
    ? "utf-8"
    : (await import("../src/model/guess-encoding.ts")).guessEncoding(bytes);
  return { text: new TextDecoder(encoding).decode(bytes, { stream: truncated }), truncated };
}

/** Without a version, nothing is loaded. */
export function useText(path: string, at: Version | undefined) {
  const { project } = useProject();
  return useProjectQuery(["text", path, at], () => readText(project, path, at as Version), {
    enabled: at !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
  });
}
