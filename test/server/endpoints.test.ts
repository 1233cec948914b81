import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ENDPOINTS } from "../../src/api/index.ts";
import { connect } from "../../src/client/index.ts";
import { ROUTES } from "../../src/server/routes/index.ts";

const endpoints = Object.values(ENDPOINTS);
const addressOf = ({ method, path }) => `${method} ${path}`;

test("every endpoint has one route, and no name hides another", () => {
  expect(ROUTES.map(addressOf)).toEqual(endpoints.map(addressOf));
  expect(new Set(ROUTES.map(addressOf)).size).toBe(ROUTES.length);
});

test.each(endpoints.filter(({ sdk }) => sdk))("$sdk sends $method $path", async (endpoint) => {
  const sent = [];
  const transport = async (request) => {
    sent.push(request);
    return { status: 200, header: () => undefined, body: [Buffer.from("{}")] };
  };
  const cairn = connect({ url: "http://127.0.0.1", token: "t", transport });
  const steps = endpoint.sdk.split(".");
  const method = steps.pop();
  const owner = steps.reduce((parent, step) => parent[step], { cairn, project: cairn.project("deal") });
  const path = endpoint.path.replace("{project}", "deal");
  const params = path.match(/\{\w+\}/g)?.map(() => "a/b c") ?? [];
  await owner[method](...params, ...(endpoint.body || endpoint.query ? [{ n: 1 }] : []));
  const filled = path.replace("{path}", "a/b%20c").replace(/\{\w+\}/g, "a%2Fb%20c");
  expect(sent).toMatchObject([
    {
      method: endpoint.method,
      url: `http://127.0.0.1${filled}${endpoint.query ? "?n=1" : ""}`,
      body: endpoint.body && '{"n":1}',
    },
  ]);
});

test("no client holds the table's schemas or prose", () => {
  const assets = readdirSync("dist/web/assets").filter((name) => name.endsWith(".js"));
  const holdsTable = (file) =>
    /\$ZodType|Read a page or some lines of the text that grep/.test(readFileSync(file, "utf8"));
  const clients = ["dist/program.js", "dist/browser.js", ...assets.map((name) => `dist/web/assets/${name}`)];
  expect(clients.filter(holdsTable)).toEqual([]);
  expect(["dist/mcp.js", "src/api/search.ts"].every(holdsTable)).toBe(true);
});
