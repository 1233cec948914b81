import { maxHeaderSize, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { CairnError, hasCode } from "../../model/errors.ts";

/** Closing with bytes unread resets the connection, and the sender may never see the reply. */
const LINGER_MS = 2000;

/** Answers what Node could not read as a request, with a problem like any other. */
export function refuseMalformedRequest(
  cause: Error,
  socket: Duplex & { _httpMessage?: ServerResponse },
): void {
  if (socket.writableEnded) return;
  if (!socket.writable || socket._httpMessage?.headersSent) return void socket.destroy();
  const error = problemOf(cause);
  const body = JSON.stringify(error);
  const head = [
    `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}`,
    "content-type: application/problem+json",
    `content-length: ${Buffer.byteLength(body)}`,
    "connection: close",
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}

function problemOf(cause: Error): CairnError {
  if (hasCode(cause, "HPE_HEADER_OVERFLOW")) {
    return new CairnError("invalid", `The address and headers are over ${maxHeaderSize} bytes.`, {
      hint: "Ask for less at a time.",
      status: 431,
    });
  }
  return new CairnError("invalid", "The request is not well-formed HTTP.", {
    hint: "Escape the address, and keep control characters out of headers.",
  });
}
