import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { FileContent } from "../../service/read/view.ts";

type Body = string | Buffer | AsyncIterable<Buffer | string>;
type Headers = Record<string, string | number>;

/** Whatever a stored file holds, a browser will not run it or guess its type. */
const SAFETY_HEADERS = {
  "x-content-type-options": "nosniff",
  "content-security-policy": "sandbox; default-src 'none'",
  "cache-control": "no-store",
};

/** A response, ready to be sent. */
export class Reply {
  readonly headers: Headers;
  readonly status: number;
  /** Frees what a streamed body holds, even if it is never read. */
  private readonly close?: () => void;

  constructor(
    readonly body: Body,
    type: string,
    { status = 200, headers = {}, close }: { status?: number; headers?: Headers; close?(): void } = {},
  ) {
    this.headers = { ...SAFETY_HEADERS, "content-type": type, ...headers };
    this.status = status;
    this.close = close;
  }

  static json(value: unknown, status = 200, type = "application/json"): Reply {
    return new Reply(JSON.stringify(value ?? {}), type, { status });
  }

  /** Honours one `Range`, so that a download can resume. */
  static async file(
    content: FileContent,
    request: IncomingMessage,
    type: string,
    extra: Headers = {},
  ): Promise<Reply> {
    const { size } = content;
    const headers = { ...extra, etag: `"${content.hash}"`, "accept-ranges": "bytes" };
    const isSameFile = [undefined, headers.etag].includes(request.headers["if-range"] as string | undefined);
    const [, first, last] = (isSameFile && /^bytes=(\d*)-(\d*)$/.exec(request.headers.range ?? "")) || [];
    if (!first && !last)
      return new Reply(await content.open(), type, { headers: { ...headers, "content-length": size } });
    const start = first ? Number(first) : Math.max(size - Number(last), 0);
    const end = first && last ? Math.min(Number(last), size - 1) : size - 1;
    if (start > end)
      return new Reply("", type, { status: 416, headers: { "content-range": `bytes */${size}` } });
    const part = {
      ...headers,
      "content-range": `bytes ${start}-${end}/${size}`,
      "content-length": end - start + 1,
    };
    return new Reply(await content.open({ start, end }), type, { status: 206, headers: part });
  }

  async send(response: ServerResponse): Promise<void> {
    const { body, headers, status } = this;
    if (typeof body === "string" || Buffer.isBuffer(body)) {
      response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
    } else if (response.req.method === "HEAD") {
      if (body instanceof Readable) body.destroy();
      this.close?.();
      // With neither a length nor chunking, some clients wait for the connection to close.
      if (!("content-length" in headers)) response.setHeader("transfer-encoding", "chunked");
      response.writeHead(status, headers).end();
    } else await pipeline(body, response.writeHead(status, headers)).finally(this.close);
  }
}
