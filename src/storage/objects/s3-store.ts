import { hash, randomUUID } from "node:crypto";
import { open } from "node:fs/promises";
import { Readable } from "node:stream";
import {
  GetObjectCommand,
  type GetObjectCommandOutput,
  PutObjectCommand,
  paginateListObjectsV2,
  S3,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import pMap from "p-map";
import type { Link } from "../../api/lfs.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import { fetchService } from "../../system/network/fetch.ts";
import { asOutage, awsClient, statusOf, withRegion } from "../aws.ts";
import {
  type ByteRange,
  type Bytes,
  goneError,
  type Listed,
  type ObjectStore,
  type Sized,
  verified,
  WrongSize,
} from "./object-store.ts";

const CHECKSUM_HEADER = "x-amz-checksum-sha256";
const REQUESTS_AT_ONCE = 16;
const outage = asOutage("object store");

/** A bucket, named as `s3://BUCKET/PREFIX?endpoint=URL&region=NAME`. */
export class S3Store implements ObjectStore {
  /** Whether the store was seen to refuse wrong bytes. If not, uploads pass through the service, which hashes them. */
  checksUploads = false;
  private readonly client: S3;
  private readonly bucket: string;
  private readonly prefix: string;

  private constructor(url: URL) {
    this.client = awsClient(
      url,
      (settings) =>
        new S3({
          ...settings,
          forcePathStyle: settings.endpoint !== undefined,
          // Otherwise the SDK signs the checksum of an empty body into every link.
          requestChecksumCalculation: "WHEN_REQUIRED",
          responseChecksumValidation: "WHEN_REQUIRED",
        }),
    );
    this.bucket = url.hostname;
    this.prefix = `${decodeURIComponent(url.pathname)}/`.replace(/^\/+/, "").replace(/\/+$/, "/");
  }

  static async open(url: URL): Promise<S3Store> {
    const Bucket = url.hostname;
    // A bucket's name is the same bucket in every region.
    const identify = (at: URL) => new S3Store(at).client.headBucket({ Bucket }).then(() => Bucket);
    try {
      const store = new S3Store(await withRegion(url, identify));
      store.checksUploads = await store.refusesWrongBytes();
      return store;
    } catch (error) {
      const cause =
        error instanceof CairnError && error.cause instanceof Error ? error.cause : CairnError.from(error);
      throw new CairnError("failed", `The bucket ${url.hostname} cannot be written: ${cause.message}`, {
        hint: "Create the bucket, and check the address and the AWS keys.",
        cause,
      });
    }
  }

  async put(key: string, bytes: Bytes, expected?: Pointer, draft?: string): Promise<void> {
    const kept = draft ? copiedTo(draft, bytes) : bytes;
    const Body = Readable.from(expected ? verified(kept, expected) : kept, { objectMode: false });
    await new Upload({ client: this.client, params: { ...this.objectParams(key), Body }, queueSize: 2 })
      .done()
      .catch(outage);
  }

  async putSmall(objects: { key: string; bytes: Buffer }[]): Promise<void> {
    const put = ({ key, bytes }: (typeof objects)[number]) =>
      this.client.putObject({ ...this.objectParams(key), Body: bytes }).catch(outage);
    await pMap(objects, put, { concurrency: REQUESTS_AT_ONCE });
  }

  async size(key: string): Promise<number | undefined> {
    return (await this.headers(key))?.ContentLength;
  }

  async revision(key: string): Promise<string | undefined> {
    const found = await this.headers(key);
    return found && `${found.ETag} ${found.LastModified?.getTime()}`;
  }

  async read(key: string, range?: ByteRange, size?: number): Promise<Readable> {
    const Range = range && `bytes=${range.start}-${range.end}`;
    const found: Partial<GetObjectCommandOutput> | undefined = await this.client
      .getObject({ ...this.objectParams(key), Range })
      .catch((error) => (statusOf(error) === 416 ? {} : unlessMissing(error)));
    if (!found) throw goneError();
    const body = (found.Body as Readable | undefined) ?? Readable.from([]);
    if (size !== undefined && size !== Number(found.ContentRange?.split("/")[1] ?? found.ContentLength)) {
      body.destroy();
      throw new WrongSize();
    }
    const bytes = Readable.from(unlessBroken(body), { objectMode: false });
    return bytes.once("close", () => body.destroy());
  }

  readSmall(objects: Sized[]): Promise<(Buffer | undefined)[]> {
    const read = async ({ key, size }: Sized) => {
      const stream = await this.read(key, { start: 0, end: size }).catch(fallBackTo(undefined, "not-found"));
      const bytes = stream && Buffer.concat(await stream.toArray());
      return bytes?.length === size ? bytes : undefined;
    };
    return pMap(objects, read, { concurrency: REQUESTS_AT_ONCE });
  }

  async list(folder: string): Promise<Listed[]> {
    const listed = [];
    for await (const object of this.objectsUnder(folder.slice(0, -1))) {
      const { Key = "", Size: size = 0, ETag: revision = "", LastModified = new Date() } = object;
      listed.push({ key: Key.slice(this.prefix.length), size, revision, modifiedMs: LastModified.getTime() });
    }
    return listed;
  }

  /** S3 has no other way than to copy an object onto itself. */
  async touch(key: string): Promise<void> {
    const CopySource = encodeURI(`${this.bucket}/${this.prefix}${key}`);
    const request = { ...this.objectParams(key), CopySource, MetadataDirective: "REPLACE" } as const;
    await this.client.copyObject(request).catch(unlessMissing);
  }

  async remove(key: string): Promise<void> {
    const drop = (Key?: string) => this.client.deleteObject({ Bucket: this.bucket, Key }).catch(outage);
    await drop(this.prefix + key);
    await pMap(this.objectsUnder(key), ({ Key }) => drop(Key), { concurrency: REQUESTS_AT_ONCE });
  }

  async link(
    operation: "upload" | "download",
    key: string,
    file: Pointer,
    mostSeconds: number,
  ): Promise<Link | undefined> {
    const seconds = Math.min(mostSeconds, await this.secondsOfKeys());
    if (operation === "upload") return this.checksUploads ? this.uploadLink(key, file, seconds) : undefined;
    const request = new GetObjectCommand({
      ...this.objectParams(key),
      ResponseContentType: "application/octet-stream",
      ResponseContentDisposition: "attachment",
    });
    const href = await getSignedUrl(this.client, request, { expiresIn: seconds });
    return { href, expires_in: seconds };
  }

  /** A link ends with the keys that signed it, and git-lfs asks for another only if it was told when. */
  private async secondsOfKeys(): Promise<number> {
    const { expiration } = await this.client.config.credentials().catch(outage);
    return expiration ? Math.max(1, Math.floor((expiration.getTime() - Date.now()) / 1000)) : Infinity;
  }

  /** The checksum is signed as a header: in the query, some stores ignore it. */
  private async uploadLink(key: string, { oid, size }: Pointer, seconds: number): Promise<Link> {
    const checksum = Buffer.from(oid, "hex").toString("base64");
    const request = new PutObjectCommand({
      ...this.objectParams(key),
      ContentLength: size,
      ChecksumSHA256: checksum,
    });
    const href = await getSignedUrl(this.client, request, {
      expiresIn: seconds,
      unhoistableHeaders: new Set([CHECKSUM_HEADER]),
    });
    return { href, header: { [CHECKSUM_HEADER]: checksum }, expires_in: seconds };
  }

  private async refusesWrongBytes(): Promise<boolean> {
    const key = `probe-${randomUUID()}`;
    await this.put(key, [Buffer.from("first")]);
    const { href, header } = await this.uploadLink(key, { oid: hash("sha256", "right"), size: 5 }, 60);
    const isTaken = async (body: string) =>
      (await fetchService(href, { method: "PUT", headers: header, body: Buffer.from(body) })).ok;
    const isStrict = !(await isTaken("wrong")) && (await isTaken("right"));
    await this.remove(key);
    return isStrict;
  }

  private async *objectsUnder(folder: string) {
    const query = { Bucket: this.bucket, Prefix: `${this.prefix}${folder}/` };
    for await (const { Contents = [] } of unlessBroken(paginateListObjectsV2({ client: this.client }, query)))
      yield* Contents;
  }

  private headers(key: string) {
    return this.client.headObject(this.objectParams(key)).catch(unlessMissing);
  }

  private objectParams(key: string) {
    return { Bucket: this.bucket, Key: this.prefix + key };
  }
}

async function* copiedTo(path: string, bytes: Bytes): AsyncGenerator<Buffer> {
  const file = await open(path, "w");
  try {
    for await (const piece of bytes) {
      await file.appendFile(piece);
      yield piece;
    }
  } finally {
    await file.close();
  }
}

/** A reply can break off long after it began. */
async function* unlessBroken<T>(body: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* body;
  } catch (error) {
    outage(error);
  }
}

function unlessMissing(error: unknown): undefined {
  return statusOf(error) === 404 ? undefined : outage(error);
}
