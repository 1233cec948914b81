import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { Agent, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { ROUTES } from "../../src/server/routes/index.ts";
import { sharedServer } from "../support/shared-server.ts";
import { commit } from "./support.ts";

const server = sharedServer();

/** The reply, with its body unread. */
async function send(method, path, agent) {
  const headers = { authorization: `Bearer ${server.adminToken}` };
  const [reply] = await once(request(server.url + path, { method, headers, agent }).end(), "response");
  return reply;
}

test("HEAD answers as GET does, and keeps the connection", async () => {
  const project = await server.project({ "a.md": "text", "b.bin": "\0large" });
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => agent.destroy());
  const sockets = new Set();
  const routes = ["/files/a.md", "/files/b.bin", "/files/none", "/zip", "/update", ""];
  for (const path of [...routes.map((rest) => project.route(rest)), "/cairn.cjs", "/", "/none"]) {
    const answers = [];
    for (const method of ["HEAD", "GET"]) {
      const reply = await send(method, path, agent);
      sockets.add(reply.socket);
      await buffer(reply);
      answers.push([reply.statusCode, reply.headers["content-type"], reply.headers["content-length"]]);
    }
    expect(answers[0], path).toEqual(answers[1]);
  }
  expect(sockets.size).toBe(1);
});

test("a mistyped or repeated query parameter is refused, and named", async () => {
  const project = await server.project({ "a.md": "first" });
  const read = (query) => server.admin.http("GET", project.route(`/files/a.md?${query}`));
  expect(await (await read("att=1")).json()).toMatchObject({
    status: 400,
    detail: 'This route takes no query parameter "att".',
    hint: "It takes at.",
  });
  for (const query of ["at=1&at=0", "At=1", "at[]=1", "=1", "__proto__=1", "constructor"])
    expect((await read(query)).status, query).toBe(400);
  for (const query of ["", "at=1", "%61t=1&"]) expect(await (await read(query)).text()).toBe("first");
});

test("every route refuses an unknown query parameter before it acts", async () => {
  const { name } = await server.project();
  const lenient = [];
  for (const { method, path } of ROUTES) {
    const address = path.replace("{repository}", `${name}.git`).replace(/\{\w+\}/g, name);
    const reply = await fetch(`${server.url}${address}?dryRun=true&typo=1`, {
      method,
      headers: { authorization: `Bearer ${server.adminToken}` },
      redirect: "manual",
    });
    const text = await reply.text();
    if (reply.status !== 400 || !text.includes("takes no query")) lenient.push(`${method} ${path}`);
  }
  // A provider adds what it likes to the address that it sends a person back to.
  expect(lenient).toEqual(["GET /api/v1/session/provider"]);
});

test("the web app's pages take any query, and MCP's stream that of its calls", async () => {
  for (const path of ["/?utm_source=mail", "/p/deal/search?q=rent", "/sign-in?problem=forbidden"])
    expect((await server.admin.http("GET", path)).status).toBe(200);
  expect((await server.admin.http("GET", "/mcp?project=deal&run=nightly")).status).toBe(405);
});

test("a request that is too long or is no HTTP gets a problem", async () => {
  const project = await server.project();
  await expect(project.log({ path: "x".repeat(300_000) })).rejects.toMatchObject({
    code: "invalid",
    status: 431,
  });
  const raw = await buffer(connect(server.port, "127.0.0.1").end("GET /a b HTTP/1.1\r\n\r\n"));
  expect(JSON.parse(raw.toString().split("\r\n\r\n")[1])).toMatchObject({ code: "invalid", status: 400 });
});

test("a slow reader gets its whole pack and index while the cache drops them", async () => {
  // More than the sockets on the way can hold.
  const noise = () => randomBytes(600_000).toString("base64");
  const project = await server.project(Object.fromEntries([...Array(40).keys()].map((n) => [n, noise()])));
  const packs = () =>
    readdirSync(join(server.data, "scratch"), { recursive: true }).filter((path) => path.endsWith(".idx"));
  const earlier = packs();
  const slow = await send("GET", project.route("/update"));
  const [index] = packs().filter((path) => !earlier.includes(path));
  expect(index).toBeDefined();

  const other = await server.project();
  for (let count = 0; count < 16; count++) {
    await commit(other, [{ path: "log.md", append: `${count}\n` }]);
    await buffer(await send("GET", other.route("/update?history=true")));
  }
  await expect.poll(packs, { timeout: 60_000 }).not.toContain(index);

  const body = await buffer(slow);
  const start = body.indexOf("\n") + 1;
  const { pack } = JSON.parse(body.subarray(0, start));
  expect(body.length - start).toBe(pack.packBytes + pack.indexBytes);
  const dir = server.sandbox.folder({
    "p.pack": body.subarray(start, -pack.indexBytes),
    "p.idx": body.subarray(-pack.indexBytes),
  });
  await server.sandbox.git(dir, "verify-pack", "p.idx");
});
