import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { z } from "zod";
import { CairnError, hasCode } from "../../model/errors.ts";

/** All requests together may hold this much in memory. */
const MAX_HELD_BYTES = 512 * 1024 ** 2;
/** A few bytes of JSON can become a large object, so values are counted before they are built. */
const MAX_JSON_VALUES = 2_500_000;
const SMALL_BYTES = 8192;
const utf8 = new TextDecoder("utf-8", { fatal: true });
let heldBytes = 0;

/** Stays usable after an early exit, so that a refusal can still be sent. */
export function streamBody(incoming: IncomingMessage): AsyncIterable<Buffer> {
  return incoming.iterator({ destroyOnReturn: false });
}

export async function readBody(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  if (Number(incoming.headers["content-length"]) > maxBytes) throw tooLarge(`over ${maxBytes} bytes`);
  const chunks = [];
  let size = 0;
  try {
    for await (const chunk of streamBody(incoming)) {
      size += chunk.length;
      heldBytes += chunk.length;
      if (size > maxBytes) throw tooLarge(`over ${maxBytes} bytes`);
      if (heldBytes > MAX_HELD_BYTES && size > 1024 ** 2) {
        throw new CairnError("unavailable", "The server is busy with other large requests.", {
          hint: "Try again shortly.",
          status: 429,
        });
      }
      chunks.push(chunk);
    }
  } finally {
    heldBytes -= size;
  }
  const body = Buffer.concat(chunks);
  if (!incoming.headers["content-encoding"]?.endsWith("gzip")) return body;
  return promisify(gunzip)(body, { maxOutputLength: maxBytes }).catch((cause) => {
    throw hasCode(cause, "ERR_BUFFER_TOO_LARGE")
      ? tooLarge(`over ${maxBytes} bytes`)
      : invalid("The body is not gzip.");
  });
}

function parseJson(body: Buffer): unknown {
  if (body.length > MAX_JSON_VALUES && countValues(body) > MAX_JSON_VALUES)
    throw tooLarge(`made of over ${MAX_JSON_VALUES} values`);
  try {
    return JSON.parse(utf8.decode(body));
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw invalid("The body is not JSON in UTF-8.");
  }
}

export function validateJson<T>(schema: z.ZodType<T>, body: Buffer): T {
  // Without `abortEarly`, a list of a million bad items costs a million messages. With it, zod is slower.
  return validate(schema, parseJson(body), body.length > SMALL_BYTES ? { abortEarly: true } : undefined);
}

export function validate<T>(schema: z.ZodType<T>, value: unknown, how?: { abortEarly: true }): T {
  const result = schema.safeParse(value, how as z.core.ParseContext<z.core.$ZodIssue> | undefined);
  if (result.success) return result.data;
  const causes = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.join(".") || "request"}: ${message.slice(0, 200)}`);
  throw invalid(`${causes.join("; ")}.`);
}

export function invalid(detail: string): CairnError {
  return new CairnError("invalid", detail, {
    hint: "Mend the request; `cairn help` and /api/v1/openapi.json list what it takes.",
  });
}

function tooLarge(measure: string): CairnError {
  return new CairnError("contract", `The request is ${measure}.`, {
    hint: "Send the change in parts, and large files through LFS.",
    status: 413,
    violations: [{ path: "", rule: "request-size", detail: `the request is ${measure}` }],
  });
}

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

function countValues(json: Buffer): number {
  let count = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) inString = !inString;
    else if (byte === BACKSLASH) at++;
    else if (!inString && (byte === COMMA || byte === BRACKET || byte === BRACE)) count++;
  }
  return count;
}
