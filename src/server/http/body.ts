import type { IncomingMessage } from "node:http";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { z } from "zod";
import { tooLarge } from "../../model/change.ts";
import { CairnError, hasCode } from "../../model/errors.ts";

const SMALL_BYTES = 8192;
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Leaving the loop early keeps the connection open, so that a refusal can still be sent. */
export function streamBody(incoming: IncomingMessage): AsyncIterable<Buffer> {
  return incoming.iterator({ destroyOnReturn: false });
}

/** The body, decompressed if it is gzip. `maxBytes` limits it both before and after that. */
export function decodedBody(incoming: IncomingMessage, maxBytes: number): AsyncIterable<Buffer> {
  if (Number(incoming.headers["content-length"]) > maxBytes) throw tooLarge(`over ${maxBytes} bytes`);
  const sent = limitedTo(streamBody(incoming), maxBytes);
  return incoming.headers["content-encoding"]?.endsWith("gzip") ? limitedTo(gunzipped(sent), maxBytes) : sent;
}

async function* limitedTo(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncIterable<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(`over ${maxBytes} bytes`);
    yield chunk;
  }
}

async function* gunzipped(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  try {
    yield* pipeline(Readable.from(chunks), createGunzip({ chunkSize: 64 * 1024 }), () => {});
  } catch (error) {
    throw hasCode(error, "Z_DATA_ERROR", "Z_BUF_ERROR") ? invalid("The body is not gzip.") : error;
  }
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(body));
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw invalid("The body is not JSON in UTF-8.");
  }
}

/** Where `body` is a piece of a request, `itemsBefore` says how many of that request's `files` come before it. */
export function validateJson<T>(schema: z.ZodType<T>, body: Buffer, itemsBefore?: number): T {
  // Without `abortEarly`, a list of a million bad items costs a million messages. With it, zod is slower.
  return validate(schema, parseJson(body), { abortEarly: body.length > SMALL_BYTES, itemsBefore });
}

export function validate<T>(
  schema: z.ZodType<T>,
  value: unknown,
  { abortEarly = false, itemsBefore = 0 } = {},
): T {
  const how = abortEarly ? ({ abortEarly } as z.core.ParseContext<z.core.$ZodIssue>) : undefined;
  const result = schema.safeParse(value, how);
  if (result.success) return result.data;
  const placeOf = (path: PropertyKey[]) =>
    path.map((key) => (typeof key === "number" ? key + itemsBefore : key)).join(".") || "request";
  const causes = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${placeOf(path)}: ${message.slice(0, 200)}`);
  throw invalid(`${causes.join("; ")}.`);
}

export function invalid(detail: string): CairnError {
  return new CairnError("invalid", detail, {
    hint: "Correct the request; `cairn help` and /api/v1/openapi.json list what it takes.",
  });
}

/** Refuses unknown parameters. Ignoring a misspelt one could return, say, the wrong version of a file. */
export function readQuery(url: string, schema?: z.ZodObject): unknown {
  const known = Object.keys(schema?.shape ?? {});
  const given: Record<string, string> = {};
  for (const [name, value] of new URLSearchParams(/\?.*/s.exec(url)?.[0])) {
    if (!known.includes(name)) {
      const quoted = JSON.stringify(name.slice(0, 100));
      throw new CairnError("invalid", `This route takes no query parameter ${quoted}.`, {
        hint: `It takes ${known.join(", ") || "none"}.`,
      });
    }
    if (name in given) throw invalid(`The query parameter ${name} is given twice.`);
    given[name] = value;
  }
  return schema && validate(schema, given);
}
