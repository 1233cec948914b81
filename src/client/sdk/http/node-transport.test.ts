import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { nodeTransport } from "./node-transport.ts";
import { bytesOf } from "./transport.ts";

async function serve() {
  const server = createServer((request, response) => response.end(`${request.socket.remotePort}`));
  onTestFinished(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return async (signal) => bytesOf(await nodeTransport({ method: "GET", url, headers: {}, signal }));
}

test("a request right after another uses the same connection", async () => {
  const clientPort = await serve();
  expect(await clientPort()).toEqual(await clientPort());
});

test("an abort just after a reply has been read raises no uncaught error", async () => {
  const get = await serve();
  const uncaught = [];
  const record = (error) => uncaught.push(error);
  process.on("uncaughtException", record);
  onTestFinished(() => process.off("uncaughtException", record));
  const stop = new AbortController();
  await get(stop.signal);
  stop.abort();
  await setImmediate();
  expect(uncaught).toEqual([]);
});
