import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { nodeTransport } from "./node-transport.ts";
import { bytesOf } from "./transport.ts";

test("an abort just after a reply has been read raises no uncaught error", async () => {
  const server = createServer((_, response) => response.end("done")).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const uncaught = [];
  const record = (error) => uncaught.push(error);
  process.on("uncaughtException", record);
  onTestFinished(() => process.off("uncaughtException", record));
  const stop = new AbortController();
  const url = `http://127.0.0.1:${server.address().port}`;
  const response = await nodeTransport({ method: "GET", url, headers: {}, signal: stop.signal });
  expect(Buffer.from(await bytesOf(response)).toString()).toBe("done");
  stop.abort();
  await setImmediate();
  expect(uncaught).toEqual([]);
});
