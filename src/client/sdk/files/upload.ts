import { contractError, fileTooLarge } from "../../../model/contract.ts";
import { CairnError, hasCode } from "../../../model/errors.ts";
import type { FileChange } from "../../../model/schemas/changes.ts";
import type { Contract } from "../../../model/schemas/contract.ts";
import type { ApiClient } from "../api-client.ts";
import { LfsLinks, type OnProgress } from "../http/lfs-links.ts";
import { bytesOf, chunksOf, type Spooled } from "../http/transport.ts";
import { sendLargeFile } from "./send-large-file.ts";

export type Content =
  string | Uint8Array | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array | string>;

export interface UploadOptions {
  onProgress?: OnProgress;
  signal?: AbortSignal;
}

export interface WriteOptions
  extends UploadOptions,
    Pick<FileChange, "base" | "create" | "overwrite" | "executable"> {
  message?: string;
  run?: string;
}

type Project = ApiClient & { name: string };

export async function upload(
  project: Project,
  path: string,
  content: Content,
  { onProgress, signal }: UploadOptions,
): Promise<FileChange> {
  const source =
    typeof content === "string" || content instanceof Uint8Array
      ? new Blob([content as string | Uint8Array<ArrayBuffer>])
      : content;
  const blob = source instanceof Blob ? source : undefined;
  const contract = await project.call("readContract");
  const requireWithinLimit = (size: number) => {
    if (size > contract.maxFileBytes) throw contractError([fileTooLarge(path, size, contract)]);
  };
  async function* checked() {
    let size = 0;
    for await (const part of chunksOf<Uint8Array | string>(source)) {
      const chunk = typeof part === "string" ? new TextEncoder().encode(part) : part;
      size += chunk.length;
      signal?.throwIfAborted();
      requireWithinLimit(blob?.size ?? size);
      yield chunk;
    }
  }
  const spooled = await project.connection.spool(checked(), blob);
  try {
    const { oid, size } = spooled;
    const onSent = (doneBytes: number) => onProgress?.({ action: "upload", doneBytes, totalBytes: size });
    const base64 = await base64IfText(spooled, contract);
    if (base64 === undefined) await sendToLfs(project, { ...spooled, path }, onSent, signal);
    onSent(size);
    return base64 === undefined ? { path, lfs: { oid, size } } : { path, base64 };
  } finally {
    await spooled.close();
  }
}

/** Replaces the stored bytes of a large file with a sound copy. False if the server's own were seen to be sound. */
export async function mend(project: Project, content: Blob): Promise<boolean> {
  const spooled = await project.connection.spool(chunksOf<Uint8Array>(content), content);
  try {
    await new LfsLinks(project, "download").request([spooled]).catch((cause) => {
      if (!hasCode(cause, "not-found") || !cause.message.includes(spooled.oid)) throw cause;
      throw new CairnError("not-found", "No large file of this project has exactly these bytes.", {
        hint: "Give an unedited copy of the version that is damaged.",
        cause,
      });
    });
    return await sendToLfs(project, spooled, () => {});
  } finally {
    await spooled.close();
  }
}

/** What may be text travels inside the change, so that the server can keep it in Git, where it merges. */
async function base64IfText(
  { size, body }: Spooled,
  { maxTextBytes }: Contract,
): Promise<string | undefined> {
  if (size > maxTextBytes) return undefined;
  const bytes = await bytesOf({ body: chunksOf(body()) });
  if (bytes.includes(0)) return undefined;
  let latin1 = "";
  for (let at = 0; at < size; at += 8192) latin1 += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(latin1);
}

/** False if the server holds it already. */
async function sendToLfs(
  project: Project,
  file: Spooled & { path?: string },
  onSent: (bytes: number) => void,
  signal?: AbortSignal,
) {
  const links = new LfsLinks(project, "upload", signal);
  const [link] = await links.request([file]);
  await sendLargeFile({ project, links, file, onSent, signal }, link);
  return link !== undefined;
}
