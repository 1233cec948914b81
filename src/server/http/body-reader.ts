import { randomUUID } from "node:crypto";
import { type FileHandle, open, readFile, rm } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import type { z } from "zod";
import { Allowance } from "../../jobs/allowance.ts";
import type { Pool } from "../../jobs/pool.ts";
import { entryTooLarge, MAX_CHANGE_BYTES, tooLarge } from "../../model/change.ts";
import { unavailable } from "../../model/errors.ts";
import { ChangeSet } from "../../model/schemas/changes.ts";
import { decodedBody, validateJson } from "./body.ts";
import { JsonScanner } from "./json-scanner.ts";
import { readLargeChangeSet } from "./large-change-set.ts";

const MIB = 1024 ** 2;
/** A few bytes of JSON can become a large object, so values are counted before they are built. */
const MAX_JSON_VALUES = 2_500_000;
/** The memory that one parsed value takes while a change is accepted, besides its own bytes. A body's weight includes this. */
const BYTES_PER_VALUE = 400;
/** A body this light takes no more memory than its connection, so it never waits. */
const TINY_BYTES = 32 * 1024;
/** A body that weighs more goes to disk as it arrives, and waits there. */
const MAX_SMALL_BYTES = 3 * MIB;

const LIMITS = {
  /** The memory for small bodies that are still arriving or waiting. Past this they go to disk too. */
  arrivingBytes: 64 * MIB,
  spooledBytes: 4096 * MIB,
  smallBytes: 64 * MIB,
  largeBytes: 256 * MIB,
  waitMs: 60_000,
};

interface Request {
  message: IncomingMessage;
  abortSignal(): AbortSignal;
}

interface SpoolFile {
  path: string;
  file: FileHandle;
}

type Body = Buffer | SpoolFile;

/** Reads request bodies, within a limit on the memory of all of them. A body counts until its handler has finished. */
export class BodyReader {
  private readonly limits: typeof LIMITS;
  private readonly small: Allowance;
  private readonly large: Allowance;
  private arrivingBytes = 0;
  private spooledBytes = 0;

  constructor(
    private readonly dir: string,
    limits: Partial<typeof LIMITS> = {},
    private readonly pool?: Pool,
  ) {
    this.limits = { ...LIMITS, ...limits };
    this.small = new Allowance(this.limits.smallBytes);
    this.large = new Allowance(this.limits.largeBytes);
  }

  withBytes<R>(request: Request, maxBytes: number, use: (body: Buffer) => R): Promise<Awaited<R>> {
    return this.receive(request, maxBytes, undefined, async (body) => use(await bytesOf(body)));
  }

  withJson<T, R>(request: Request, maxBytes: number, schema: z.ZodType<T>, use: (body: T) => R) {
    const scanner = new JsonScanner();
    const parse = async (body: Body) =>
      !Buffer.isBuffer(body) && (schema as z.ZodType) === ChangeSet
        ? ((await readLargeChangeSet(body, scanner, this.pool)) as T)
        : validateJson(schema, orEmptyObject(await bytesOf(body)));
    return this.receive(request, maxBytes, scanner, async (body) => use(await parse(body)));
  }

  private async receive<R>(
    request: Request,
    maxBytes: number,
    scanner: JsonScanner | undefined,
    use: (body: Body) => Promise<R>,
  ): Promise<Awaited<R>> {
    const chunks: Buffer[] = [];
    let spool: SpoolFile | undefined;
    let [size, weight, held, spooled] = [0, 0, 0, 0];
    let release: (() => void) | undefined;
    try {
      for await (const chunk of decodedBody(request.message, maxBytes)) {
        scanner?.add(chunk);
        const { values = 0, pieceBytes = 0 } = scanner ?? {};
        if (pieceBytes > MAX_CHANGE_BYTES) throw entryTooLarge();
        if (values > MAX_JSON_VALUES) throw tooLarge(`made of over ${MAX_JSON_VALUES} values`);
        size += chunk.length;
        weight = size + values * BYTES_PER_VALUE;
        chunks.push(chunk);
        const hasRoom = weight <= TINY_BYTES || this.arrivingBytes < this.limits.arrivingBytes;
        if (!spool && weight <= MAX_SMALL_BYTES && hasRoom) {
          this.arrivingBytes += chunk.length;
          held = size;
          continue;
        }
        this.arrivingBytes -= held;
        this.spooledBytes += size - spooled;
        [held, spooled] = [0, size];
        if (this.spooledBytes > this.limits.spooledBytes) throw busy();
        spool ??= await this.openSpool();
        await spool.file.appendFile(Buffer.concat(chunks.splice(0)));
      }
      if (weight > TINY_BYTES) release = await this.admit(request, weight);
      this.arrivingBytes -= held;
      held = 0;
      return await use(spool ?? Buffer.concat(chunks.splice(0)));
    } finally {
      this.arrivingBytes -= held;
      this.spooledBytes -= spooled;
      release?.();
      // A client that is still sending may not read its refusal before it has finished.
      request.message.resume();
      if (spool) await Promise.all([spool.file.close(), rm(spool.path, { force: true })]);
    }
  }

  private async admit(request: Request, weight: number): Promise<() => void> {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), this.limits.waitMs);
    const admitted = (weight > MAX_SMALL_BYTES ? this.large : this.small).take(weight, giveUp.signal);
    request.abortSignal().addEventListener("abort", () => giveUp.abort());
    const release = await admitted.finally(() => clearTimeout(timer));
    if (!release) throw busy();
    return release;
  }

  private async openSpool() {
    const path = join(this.dir, `body-${randomUUID()}`);
    return { path, file: await open(path, "wx+", 0o600) };
  }
}

async function bytesOf(body: Body): Promise<Buffer> {
  return Buffer.isBuffer(body) ? body : readFile(body.path);
}

/** A request whose fields are all optional needs no body. */
function orEmptyObject(json: Buffer): Buffer {
  return json.length > 0 ? json : Buffer.from("{}");
}

const busy = () => unavailable("The server is busy with other large requests.");
