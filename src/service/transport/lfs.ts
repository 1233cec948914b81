import { createHmac, timingSafeEqual } from "node:crypto";
import pLimit from "p-limit";
import type { SigningKeys } from "../../api/credential.ts";
import type { BatchReply, BatchRequest, Link } from "../../api/lfs.ts";
import { CairnError } from "../../model/errors.ts";
import { INLINE_PREFIX } from "../../model/parts.ts";
import type { Pointer } from "../../model/pointer.ts";
import { isSmall } from "../../storage/objects/object-store.ts";
import type { Cell } from "../cell.ts";
import type { SimilarFiles } from "../content/sharing/similar-files.ts";
import { readSmallFiles } from "../content/small-files.ts";
import type { Project } from "../project.ts";
import { baseFor } from "./chunks.ts";
import type { Uploads } from "./uploads.ts";

const CHECKS_AT_ONCE = 4;
/** What has not been checked by then is uploaded again. Stock git-lfs waits 30 seconds for an answer. */
const CHECKING_MS = 20_000;
const MAX_INLINE_BYTES = 4 * 1024 ** 2;

type Answer = Omit<BatchReply["objects"][number], keyof Pointer>;
/** The answer for an object that gets no signed link. Undefined if it gets one. */
type AnswerWithoutLink = (object: Pointer) => Promise<Answer | undefined>;

type Wanted = BatchRequest["objects"][number];

interface BatchParts {
  sign(transfer: Transfer): Promise<Link>;
  uploads: Uploads;
  similar: SimilarFiles;
}

/** The Git LFS batch API: a link for each object that may be moved, and an error for each that may not. */
export async function answerBatch(
  project: Project,
  request: BatchRequest,
  { sign, uploads, similar }: BatchParts,
): Promise<BatchReply> {
  const { operation, objects, direct, resume } = request;
  const { maxFileBytes } = (await project.head()).contract;
  const answerWithoutLink =
    operation === "download" ? await forDownload(project, request) : forUpload(project, maxFileBytes);
  const answer = async (wanted: Wanted): Promise<Answer> => {
    const { oid, size } = wanted;
    if (!/^[0-9a-f]{64}$/.test(oid) || !Number.isSafeInteger(size) || size < 0)
      return refuse(422, "That is no SHA-256 and size.");
    const withoutLink = await answerWithoutLink({ oid, size });
    if (withoutLink) return withoutLink;
    const base = operation === "upload" ? await baseFor(project, wanted, similar) : undefined;
    const mayResume = operation === "upload" && resume;
    const partial = mayResume ? await uploads.partial(project.id, wanted) : undefined;
    const isRetry = partial && (uploads.isRetry(project.id, wanted) || partial.length > 0);
    // Only this service takes a patch, or keeps the start of an upload that breaks off.
    const isLocal = base !== undefined || isRetry;
    const link = await sign({
      operation,
      projectId: project.id,
      oid,
      size,
      direct: direct !== false && !isLocal,
    });
    return { authenticated: true, actions: { [operation]: link }, base, partial };
  };
  const answers = objects.map(async (wanted) => ({
    oid: wanted.oid,
    size: wanted.size,
    ...(await answer(wanted)),
  }));
  return { transfer: "basic", objects: await Promise.all(answers) };
}

/** Only what an accepted change or a proposal has named can be downloaded. */
async function forDownload(project: Project, { objects, inline }: BatchRequest): Promise<AnswerWithoutLink> {
  const { cell, id } = project;
  const oids = objects.map(({ oid }) => oid);
  const named = await cell.ledger.largeFiles(id, oids);
  const held = await cell.proposals.holds.among(
    id,
    oids.filter((oid) => !named.has(oid)),
  );
  const isKnown = ({ oid, size }: Pointer) => (named.get(oid) ?? held.get(oid)) === size;
  const contents = await readSmallFiles(project, inline ? fewEnoughToInline(objects.filter(isKnown)) : []);
  return async (file) => {
    if (!isKnown(file)) return refuse(404, "This project holds no such file.");
    const base64 = contents.get(file.oid)?.toString("base64");
    if (base64 === undefined) return undefined;
    // A request may name one file many times.
    contents.delete(file.oid);
    return { authenticated: true, actions: { download: { href: INLINE_PREFIX + base64, expires_in: 0 } } };
  };
}

function fewEnoughToInline(files: Pointer[]): Pointer[] {
  let bytes = 0;
  return files.filter(isSmall).filter(({ size }) => {
    bytes += size;
    return bytes <= MAX_INLINE_BYTES;
  });
}

/** An upload is skipped only for a copy that is seen to be sound, so sending a file again mends it. */
function forUpload({ cell, id }: Project, maxFileBytes: number): AnswerWithoutLink {
  const limit = pLimit(CHECKS_AT_ONCE);
  const deadline = AbortSignal.timeout(CHECKING_MS);
  const isSound = async (file: Pointer) => {
    deadline.throwIfAborted();
    await cell.largeFiles.check(id, file, () => deadline.throwIfAborted());
    return true;
  };
  return async ({ oid, size }) => {
    if (size > maxFileBytes) return refuse(422, `${size} bytes is over maxFileBytes, ${maxFileBytes}.`);
    if (!(await cell.largeFiles.has(id, { oid, size }))) return undefined;
    if (!(await limit(isSound, { oid, size }).catch(() => false))) return undefined;
    // A skipped upload is about to be named, so its grace period starts again.
    await cell.largeFiles.touch(id, oid);
    return {};
  };
}

function refuse(code: number, message: string): Answer {
  return { error: { code, message } };
}

/** One operation on one large file. */
export interface Transfer extends Pointer {
  operation: "upload" | "download";
  projectId: string;
  /** False keeps it from going straight to the object store. */
  direct?: boolean;
}

/** Short-lived signed addresses, which need no other credential. A transfer that has begun may outlast its link. */
export class Links {
  constructor(
    private readonly cell: Cell,
    private readonly keys: SigningKeys,
    private readonly lifeSeconds: number,
  ) {}

  /** Leads straight to the object store where that can be trusted with the transfer, and otherwise to this service. */
  async sign(origin: string, transfer: Transfer): Promise<Link> {
    const { operation, projectId, oid, size, direct = true } = transfer;
    const link =
      direct && (await this.cell.largeFiles.directLink(operation, projectId, transfer, this.lifeSeconds));
    if (link) return link;
    const { id, secret } = await this.keys.current();
    const expires = Math.ceil(Date.now() / 1000) + this.lifeSeconds;
    const signature = `${id}.${digest(secret, transfer, expires).toString("hex")}`;
    const href = `${origin}/objects/${projectId}/${oid}?size=${size}&expires=${expires}&signature=${signature}`;
    return { href, expires_in: this.lifeSeconds };
  }

  async verify(transfer: Transfer, expires: number, signature: string): Promise<void> {
    const [, id, hex = ""] = /^(\d{1,15})\.([0-9a-f]{64})$/.exec(signature) ?? [];
    const secret = await this.keys.find(Number(id));
    if (
      secret &&
      timingSafeEqual(Buffer.from(hex, "hex"), digest(secret, transfer, expires)) &&
      expires * 1000 > Date.now()
    )
      return;
    throw new CairnError("forbidden", "The link has expired or is not valid.", {
      hint: "Ask the batch API for a new one.",
    });
  }
}

function digest(secret: Uint8Array, { operation, projectId, oid, size }: Transfer, expires: number): Buffer {
  return createHmac("sha256", secret)
    .update(JSON.stringify(["link", operation, projectId, oid, size, expires]))
    .digest();
}
