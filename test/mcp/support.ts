import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OlderHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished } from "vitest";
import { onChosenClient } from "../support/clients.ts";

const INFO = { name: "test", version: "1" };
const SDKS = {
  current: {
    newClient: () => new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    Stdio: StdioClientTransport,
    Http: StreamableHTTPClientTransport,
  },
  older: { newClient: () => new OlderClient(INFO), Stdio: OlderStdio, Http: OlderHttp },
};

export function overHttp(user, query = {}, sdk = "current") {
  const url = new URL(`/mcp?${new URLSearchParams(query)}`, user.url);
  const requestInit = { headers: { authorization: `Bearer ${user.token}` } };
  return open(sdk, new SDKS[sdk].Http(url, { requestInit }));
}

/** Runs `cairn mcp` with these arguments, or what `options` names instead. */
export function overStdio(user, args = [], { sdk = "current", ...options } = {}) {
  const { cli, sandbox } = user.server;
  const env = { ...sandbox.env, ...user.env };
  const [command, ...words] = onChosenClient([process.execPath, cli, "mcp", ...args]);
  const launch = { command, args: words, cwd: sandbox.dir, env };
  return open(sdk, new SDKS[sdk].Stdio({ ...launch, ...options }));
}

/** Every result is checked for its size, and for saying the same as text and as data. */
async function open(sdk, transport) {
  const client = SDKS[sdk].newClient();
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());

  const attempt = async (name, input, isError) => {
    const result = await client.callTool({ name, arguments: input });
    const [{ text: words }] = result.content;
    const { text, ...rest } = result.structuredContent;
    expect(result.isError ?? false, words).toBe(isError);
    expect(JSON.stringify(result.structuredContent).length).toBeLessThan(10_000);
    expect(words).toBe(JSON.stringify(rest) + (text === undefined ? "" : `\n${text}`));
    expect(faults).toEqual([]);
    return result.structuredContent;
  };
  const ok = (name, input = {}) => attempt(name, input, false);
  return {
    client,
    ok,
    async refused(name, input = {}) {
      const problem = await attempt(name, input, true);
      expect(problem).toMatchObject({ type: `urn:cairn:${problem.code}`, hint: expect.any(String) });
      return problem;
    },
    /** Follows `next` to the end. */
    async pages(name, input) {
      const pages = [await ok(name, input)];
      for (let asked = input; pages.at(-1).next; ) {
        asked = { ...asked, ...pages.at(-1).next };
        pages.push(await ok(name, asked));
      }
      return pages;
    },
  };
}
