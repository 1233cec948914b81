import { createMcpHandler } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server.ts";
import type { Session } from "./session.ts";

export { callsWritingTool } from "./server.ts";

/** Serves one client on standard input and output, until it leaves. */
export function serveOnStdio(session: Session): Promise<void> {
  return new Promise((resolve) => {
    const transport = new StdioServerTransport();
    serveStdio(() => createServer(session), {
      transport,
      onerror: ({ message }) => process.stderr.write(`${message}\n`),
    });
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}

/** Answers one request of streamable HTTP, without a session. `parsedBody` replaces the request's body. */
export function handleHttpRequest(
  session: Session,
  request: Request,
  parsedBody: unknown,
): Promise<Response> {
  return createMcpHandler(() => createServer(session)).fetch(request, { parsedBody });
}
