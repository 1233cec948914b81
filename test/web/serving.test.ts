import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { fileUrl } from "../../web/urls.ts";
import { lacks } from "../support/needs.ts";
import { useWebApp } from "./support.ts";

describe.skipIf(lacks("chromium"))("serving the web app", () => {
  const app = useWebApp();

  test("each page has a strict policy, with a style nonce of its own", async () => {
    const nonces = new Set();
    for (const path of ["/", "/sign-in", "/p/deal/files/a%2Fb/100%25.md"]) {
      const reply = await fetch(app.server.url + path);
      const [, nonce] = /name="style-nonce" content="([^"]+)"/.exec(await reply.text());
      nonces.add(nonce);
      expect(reply.headers.get("content-security-policy")).toContain(`style-src 'self' 'nonce-${nonce}'`);
      expect(reply.headers.get("content-security-policy")).not.toMatch(/'unsafe-|\*|http/);
    }
    expect(nonces.size).toBe(3);
  });

  test("every screen can be reloaded, and a mistyped address leads into the app", async () => {
    const paths = [...readFileSync("web/app.tsx", "utf8").matchAll(/<Route path="(\/\w+)"/g)].map(
      ([, path]) => path,
    );
    expect(paths).toContain("/inbox");
    for (const path of paths) expect((await fetch(app.server.url + path)).status, path).toBe(200);
    const typeOf = async (path, accept) =>
      (await fetch(app.server.url + path, { headers: { accept } })).headers.get("content-type");
    expect(await typeOf("/inbx", "text/html,*/*")).toContain("text/html");
    expect(await typeOf("/inbx", "*/*")).toContain("json");
    expect(await typeOf("/api/v1/inbx", "text/html,*/*")).toContain("json");
  });

  test("assets are compressed and cached for good, and nothing else is served", async () => {
    const [script] = /\/assets\/main-\w+\.js/.exec(await (await fetch(app.server.url)).text());
    const { headers } = await fetch(app.server.url + script);
    expect(headers.get("content-encoding")).toBe("gzip");
    expect(headers.get("cache-control")).toContain("immutable");
    for (const name of ["gone.js", "..%2F..%2Fserver.js", "%00"])
      expect((await fetch(`${app.server.url}/assets/${name}`)).status).toBe(404);
  });

  test("the first view needs under 250 KB of compressed script", async () => {
    const project = await app.server.project({ "note.md": "First words\n" });
    const page = await app.open(`/p/${project.name}`);
    await page.getByText("First words").waitFor();
    const loaded = await page.evaluate(() =>
      performance.getEntriesByType("resource").map((one) => one.toJSON()),
    );
    const sizes = loaded.filter(({ name }) => name.endsWith(".js")).map((one) => one.encodedBodySize);
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    expect(bytes).toBeGreaterThan(50_000);
    expect(bytes).toBeLessThan(250_000);
  });

  test("a screen whose script is gone offers a reload, and the rest go on working", async () => {
    const project = await app.server.project({ "sums.csv": "a,b\n1,2\n" });
    const page = await app.open(fileUrl(project.name, ""));
    await page.route("**/assets/table-view-*.js", (route) => route.fulfill({ status: 404 }));
    await page.getByRole("treeitem", { name: "sums.csv" }).click();
    await page.getByRole("button", { name: "Reload" }).waitFor();
    await page.getByRole("link", { name: "Activity" }).click();
    await page.getByText("Since your last visit").waitFor();
  });

  test("a link to a note waits on no timer, and asks for all that it can before it knows who is signed in", async () => {
    const project = await app.server.project({ "note.md": "First words\n", "other.md": "Second words\n" });
    const page = await app.open("/projects");
    await page.addInitScript("window.setTimeout = () => 0");
    const early = [/\/projects\?/, new RegExp(`/projects/${project.name}$`), /files-screen-\w+\.js/];
    const asked = Promise.all(early.map((address) => page.waitForRequest(address)));
    await page.route("**/api/v1/session", (route) => asked.then(() => route.continue()));
    await page.goto(fileUrl(project.name, "note.md"));
    await page.getByText("First words").waitFor();

    await page.route("**/tree/other.md*", (route) => route.abort());
    await page.getByRole("treeitem", { name: "other.md" }).click();
    await page.getByText("Second words").waitFor();
  });

  test("a file's address survives its name", async () => {
    const project = await app.server.project({ "100%25 #1/why?.md": "Text\n" });
    const page = await app.open(fileUrl(project.name, "100%25 #1"));
    await page.getByText("why?.md").first().waitFor();
  });
});
